# docker build --tag pagemill .                            for CPUs
# docker build --tag pagemill --build-arg EXTRAS=gpu,postgres .    for GPUs too: torch brings its own CUDA libraries
FROM python:3.11-slim
ARG EXTRAS=postgres
# RapidOCR's OpenCV needs the first two and dxpdf the third; `ray up` needs rsync, and KubeRay's probes need wget.
RUN apt-get update && apt-get install --yes --no-install-recommends libgl1 libglib2.0-0 libexpat1 rsync wget \
    && rm -rf /var/lib/apt/lists/*
COPY . /source
RUN pip install --no-cache-dir "/source[$EXTRAS]" && useradd --create-home pagemill
USER pagemill
WORKDIR /home/pagemill
ENV RAY_USAGE_STATS_ENABLED=0
CMD ["pagemill", "--help"]
