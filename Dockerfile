FROM rust:1.95-bookworm AS build
WORKDIR /build
COPY . .
RUN cargo install --locked --path . --root /install

FROM debian:bookworm-slim
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --system --uid 10001 tdgrok && install --directory --owner tdgrok /data
COPY --from=build /install/bin/tdgrok /usr/local/bin/
USER tdgrok
ENV TDGROK_DATA=/data
EXPOSE 8080
ENTRYPOINT ["tdgrok"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
