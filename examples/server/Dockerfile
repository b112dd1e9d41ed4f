# This file has not been built: the project's tests run without Docker.
#
# From the root of the repository:
#   docker build -f examples/server/Dockerfile -t ruddle .
#   docker run -p 127.0.0.1:6379:6379 -v ruddle:/data ruddle --requirepass PASSWORD
#
# The volume holds the log of every write, so a container that is killed loses none.
#
# With a password the server listens on every interface. Without one it listens on the container's
# loopback only, which a published port does not reach, unless you add --protected-mode no.

FROM rust:1-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p ruddle-server

FROM debian:trixie-slim
RUN useradd --system --user-group ruddle && install -d -o ruddle -g ruddle -m 700 /data
COPY --from=build /source/target/release/ruddle-server /source/target/release/ruddle-cli /usr/local/bin/
USER ruddle
WORKDIR /data
VOLUME /data
EXPOSE 6379
ENTRYPOINT ["ruddle-server"]
