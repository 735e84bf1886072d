import Decimal from "decimal.js-light";
import { dueDate } from "./lib/terms";

interface Invoice {
  date: string;
  lines: { price: string; quantity: number }[];
  taxRate: string;
}

export function main({ date, lines, taxRate }: Invoice) {
  const net = lines.reduce((sum, line) => sum.plus(new Decimal(line.price).times(line.quantity)), new Decimal(0));
  const gross = net.plus(net.times(taxRate));
  return { net: net.toFixed(2), gross: gross.toFixed(2), due: dueDate(date).format("YYYY-MM-DD") };
}
