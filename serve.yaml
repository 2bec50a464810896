# `serve deploy serve.yaml`, on a cluster whose nodes have pagemill installed. See docs/cluster.md.
proxy_location: HeadOnly
http_options:
  host: 127.0.0.1 # 0.0.0.0 if the proxy that ends TLS is on another machine
  port: 8000
applications:
  - name: pagemill
    route_prefix: /
    import_path: pagemill.serve.application:build
    deployments:
      - name: api # it runs the driver, so it belongs on the head: a worker may be a spot machine
        ray_actor_options: {num_cpus: 0, resources: {"node:__internal_head__": 0.01}}
    args:
      store: s3://YOUR-BUCKET/store # or a folder that the nodes share; `pagemill token create` makes it
      # settings: /etc/pagemill/settings.yaml
      # cores: 64  # the most that the replicas may scale to; otherwise what the cluster has now
      # gpus: 1
