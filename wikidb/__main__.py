from wikidb.cli import main

main()
