project:
  name: shop
targets:
  http:
    base_url: http://127.0.0.1:8080
  auth:
    type: bearer
    bearer_token: sample-token
