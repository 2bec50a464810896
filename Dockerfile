# docker build --tag pagemill .                                    for CPUs
# docker build --tag pagemill --build-arg EXTRAS=gpu,postgres .    for GPUs too: torch brings its own CUDA libraries
FROM python:3.11-slim-bookworm
ARG EXTRAS=postgres
# dxpdf needs expat. Ray's head sets up its workers with ssh and rsync, and KubeRay 1.5's probes need wget.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libexpat1 openssh-client rsync wget \
    && rm -rf /var/lib/apt/lists/*
COPY . /source
RUN pip install --no-cache-dir "/source[aws,$EXTRAS]"
# `ray up` mounts its token and key as files that only the host's first user, 1000, may read.
RUN useradd --create-home --uid 1000 pagemill && install --directory --owner pagemill /home/pagemill/.ray
USER 1000
WORKDIR /home/pagemill
# `ray up` looks here for the home folder, and would otherwise mount the token in /root.
ENV HOME=/home/pagemill
# Without these NVIDIA's runtime shows the container no GPU.
ENV NVIDIA_VISIBLE_DEVICES=all
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
ENV RAY_USAGE_STATS_ENABLED=0
CMD ["pagemill", "--help"]
