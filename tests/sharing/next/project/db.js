import { open } from "ruddle";

export const db = await open(process.env.DATA);
export const edition = "first";
