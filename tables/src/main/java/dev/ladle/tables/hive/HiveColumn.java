package dev.ladle.tables.hive;

import java.util.Locale;

/** A column as Hive declares it. An empty {@code comment} means none. */
public record HiveColumn(String name, String type, String comment) {
  public HiveColumn {
    name = name.toLowerCase(Locale.ROOT);
    type = type.toLowerCase(Locale.ROOT).replaceAll("\\s", "");
  }
}
