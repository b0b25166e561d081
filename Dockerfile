FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY . .
RUN node scripts/setup.js
# Prisma's command line and TypeScript count as optional, since Prisma's client names them so.
RUN npm prune --omit=dev --omit=optional --ignore-scripts --no-save --no-audit --no-fund

FROM node:22-bookworm-slim
WORKDIR /app
# The program stays root's, so the server can write to /data alone.
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/dist dist
COPY --from=build /app/data data
COPY --from=build /app/examples examples
COPY --from=build /app/migrations migrations
RUN chmod -R a+rX . && chmod a+x dist/backend/cli/main.js \
    && ln -s /app/dist/backend/cli/main.js /usr/local/bin/forelane \
    && install -d -o node -g node /data

# The image's user `node`, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
ENV NODE_ENV=production FORELANE_HOST=0.0.0.0 FORELANE_PORT=8080 FORELANE_DATA=/data
VOLUME /data
EXPOSE 8080
# A large map takes minutes to prepare at the first start.
HEALTHCHECK --interval=15s --timeout=5s --start-period=10m \
    CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.FORELANE_PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["forelane"]
CMD ["serve"]
