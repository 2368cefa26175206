learnings:
  - id: learn-1
    category: database
    content: Always store timestamps in UTC
    evidence: [{type: repeated_fix, count: 3}]
  - id: learn-2
    category: tooling
    content: Use yarn for installing dependencies
    evidence: [{type: user_feedback}]
  - id: learn-3
    category: security
    content: Expire idle sessions after 15 minutes
    evidence: [{type: user_instruction}]
  - id: learn-4
    category: security
    content: Never log passwords in production
  - id: learn-5
    category: git
    content: 커밋 메시지는 영어로 작성한다
