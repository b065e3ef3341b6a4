package dev.ladle.common.run;

import java.util.Locale;

/** Figures as they appear in messages, the same in every locale. */
public final class Words {
  private Words() {}

  public static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  /** Returns text such as "1 row" or "2,000 rows". */
  public static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
  }

  /** Returns a user's value, quoted, on one line and of bounded length. */
  public static String quoted(String value) {
    String start =
        value.length() > 60
            ? value.substring(0, Character.isLowSurrogate(value.charAt(60)) ? 59 : 60) + "..."
            : value;
    StringBuilder shown = new StringBuilder("'");
    for (int i = 0; i < start.length(); i++) {
      char c = start.charAt(i);
      switch (c) {
        case '\n' -> shown.append("\\n");
        case '\r' -> shown.append("\\r");
        case '\t' -> shown.append("\\t");
        default -> shown.append(c < ' ' ? String.format(Locale.ROOT, "\\%03o", (int) c) : c);
      }
    }
    return shown.append("'").toString();
  }

  /** Returns text such as "512 B" or "1.5 MB". */
  public static String bytes(long value) {
    int unit = Math.min(4, (Long.toString(value).length() - 1) / 3);
    return unit == 0
        ? value + " B"
        : String.format(
            Locale.ROOT, "%.1f %cB", value / Math.pow(1000, unit), "kMGT".charAt(unit - 1));
  }

  /** Returns the text with one full stop at its end. */
  public static String sentence(String text) {
    return text.endsWith(".") ? text : text + ".";
  }
}
