image: faulty:dev
args: []
kind: Deployment
# The Pod Security level of its namespace. Its pod does not meet `restricted`.
level: baseline
# The failurePolicy of its mutating webhook, or empty for none.
webhook: ""
# Until it is ready, the webhook's Service leads nowhere.
readyAfter: 0
# Whether it has install hooks, which run test/hook.
hooks: false
