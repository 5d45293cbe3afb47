schedule: "0 4 * * *"
image: reports:1
replicas: 2
