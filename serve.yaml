# `serve deploy serve.yaml`, on a cluster whose nodes have pagemill installed. See docs/service.md.
proxy_location: HeadOnly
http_options:
  host: 127.0.0.1 # 0.0.0.0 behind a proxy that ends TLS
  port: 8000
applications:
  - name: pagemill
    route_prefix: /
    import_path: pagemill.serve.application:build
    args:
      store: s3://YOUR-BUCKET/store # with PAGEMILL_CATALOG set on the nodes; or a folder that they share
      # settings: /etc/pagemill/settings.yaml
      # cores: 64  # the most that the replicas may scale to; otherwise what the cluster has now
      # gpus: 1
