# The compilers, emulators and libraries of the matrix, for the host's own architecture. docker/run mounts the sources.
ARG BASE=docker.io/library/debian:12
FROM ${BASE}

COPY . /setup
RUN /setup/ci/install debug image \
    && rm -rf /setup /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
    && git config --system safe.directory '*'
ENV HOME=/tmp
