apiVersion: v2
name: faulty
version: 0.1.0
