apiVersion: v2
name: shipped
version: 1.0.0
description: What a command runs in place of. No pod of it is ever started.
