global:
  scrape_interval: 15s

scrape_configs:
  - job_name: surefoot
    # Compose gives the name one address for each replica.
    dns_sd_configs:
      - names: [worker]
        type: A
        port: 9464
