import { defineConfig } from "prisma/config";

export default defineConfig({
  schema: "backend/storage/schema.prisma",
  migrations: { path: "migrations" },
  datasource: { url: process.env.DATABASE_URL },
});
