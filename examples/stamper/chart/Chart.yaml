apiVersion: v2
name: stamper
description: An operator that stamps managed ConfigMaps with a hash of their data
version: 0.1.0
