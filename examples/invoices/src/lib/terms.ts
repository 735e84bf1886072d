import dayjs, { type Dayjs } from "dayjs";

export function dueDate(issued: string): Dayjs {
  return dayjs(issued).add(1, "month");
}
