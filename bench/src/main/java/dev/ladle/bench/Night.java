package dev.ladle.bench;

import java.io.IOException;
import java.time.LocalDate;

/** A day's changes to the table, as a script that stamps them with that day. */
enum Night {
  RECENT("night-recent", 1),
  SCATTERED("night-scattered", 2),
  REWRITE("night-rewrite", 3),
  EVERY_ROW("night-every-row", 1);

  /** The day before the first night, when the table is as {@code orders.sql} left it. */
  static final LocalDate EVE = LocalDate.of(2024, 2, 29);

  final String title;
  private final int scriptedDay;

  Night(String title, int scriptedDay) {
    this.title = title;
    this.scriptedDay = scriptedDay;
  }

  /** The script, moved to {@code day}. */
  String script(LocalDate day) throws IOException {
    return Resources.text(title + ".sql")
        .replace(EVE.plusDays(scriptedDay).toString(), day.toString());
  }
}
