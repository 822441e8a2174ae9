resources: [account.yaml, role.yaml, binding.yaml, editor.yaml]
