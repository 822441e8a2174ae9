# A spec for the stand-in: it needs only KOPS_STATE_STORE, and does not wait between tries.
cloud: aws
zones: [us-east-2a]
releases: [1.34.3]
adminAccess: [127.0.0.1/32]
validation: {passes: 2, interval: 10ms}
timeouts: {validate: 2m}
