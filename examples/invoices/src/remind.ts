import dayjs from "dayjs";
import { dueDate } from "./lib/terms";

export function main({ date, today }: { date: string; today?: string }) {
  return { daysLate: Math.max(0, dayjs(today).diff(dueDate(date), "day")) };
}
