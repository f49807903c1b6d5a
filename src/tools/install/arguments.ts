import * as z from "zod";

export const text = z.string().min(1).optional();

/** The reply that hands out a task's id says how to use it, so the listing need not. */
export const task = text;
