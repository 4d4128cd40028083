# Two images for the host's own architecture. The last is for users' projects, and has fastlock installed.
ARG BASE=docker.io/library/debian:12

# The compilers, emulators and libraries of the matrix. For fastlock's own tests, docker/run mounts the sources in this.
FROM ${BASE} AS tools
COPY ci/common.sh ci/install ci/packages.txt /setup/ci/
COPY toolchains/targets.txt toolchains/*.cmake /setup/toolchains/
RUN /setup/ci/install debug explorer image project \
    && rm -rf /setup /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
    && git config --system safe.directory '*'
ENV HOME=/tmp

# Nothing here may run a sanitized program: on a host with vm.mmap_rnd_bits=32 it crashes, and a build cannot `setarch -R`.
FROM tools AS build
COPY . /fastlock
RUN /fastlock/ci/deploy/install-tools /installed

FROM tools AS project
COPY --from=build /installed /usr/local
ENV FASTLOCK_TOOLS=/usr/local/bin
CMD ["fastlock-project", "test", "--out", "build-docker/results"]
