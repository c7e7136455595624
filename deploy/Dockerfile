# From the repository's root: docker build -f deploy/Dockerfile -t gamerelay .
FROM --platform=$BUILDPLATFORM golang:1.27 AS build
# The base image may be a patch release behind go.mod.
ENV GOTOOLCHAIN=auto CGO_ENABLED=0
WORKDIR /src
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /out/gamerelay ./cmd/gamerelay \
    && mkdir -p /writable/data /writable/tmp

FROM scratch
# For sync and admin, which reach other relays over TLS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/gamerelay /usr/local/bin/gamerelay
# A new volume takes its owner from the folder that it covers.
COPY --from=build --chown=65532:65532 /writable/ /
USER 65532:65532
ENV PATH=/usr/local/bin GAMERELAY_DATA=/data GAMERELAY_LISTEN=0.0.0.0:7447
VOLUME /data
EXPOSE 7447
HEALTHCHECK --interval=15s --timeout=5s --start-period=1m CMD ["gamerelay", "health"]
ENTRYPOINT ["gamerelay"]
CMD ["serve"]
