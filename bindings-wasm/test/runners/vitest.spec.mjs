import * as bullmq from "bullmq";
import * as ioredis from "ioredis";
import * as redis from "redis";
import * as ruddle from "ruddle";
import { afterEach, expect, test, vi } from "vitest";

import addCases from "./cases.cjs";

vi.mock("ioredis", () => import("ruddle/ioredis"));

addCases({ test, expect, afterEach, timers: vi, ioredis, ruddle, bullmq, redis });
