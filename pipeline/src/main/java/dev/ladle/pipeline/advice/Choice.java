package dev.ladle.pipeline.advice;

import dev.ladle.common.run.Words;
import dev.ladle.pipeline.source.AuditShare;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The most exact way that is safe for a new table.
 *
 * @param settings by the option's name without its dashes
 * @param reason completes "Chose"
 */
public record Choice(Map<String, List<String>> settings, String reason) {
  /**
   * What the source shows of a table.
   *
   * @param rows an estimate
   * @param logObstacle why its log cannot be followed, as a clause; null if it can
   * @param stamps is asked only for a large table
   */
  record Facts(
      boolean keyed,
      long rows,
      @Nullable String logObstacle,
      Supplier<Optional<StampColumns>> stamps) {}

  static Choice of(Facts table) {
    if (!table.keyed) {
      return new Choice(
          Map.of("mode", List.of("replace")),
          "to replace the copy each night, because the table has no key to merge by.");
    }
    if (table.logObstacle == null) {
      return new Choice(
          Map.of("changes", List.of("binlog")),
          "the binary log, because it makes each day exact and this account may read it.");
    }
    Map<String, List<String>> whole = Map.of("changes", List.of("whole"));
    // The audit would read all of such a table anyway.
    if (table.rows <= AuditShare.WHOLE_UP_TO) {
      return new Choice(
          whole,
          "a whole read each night, because the table is small and " + table.logObstacle + ".");
    }
    StampColumns stamps = table.stamps.get().orElse(null);
    if (stamps == null) {
      return new Choice(
          whole,
          "a whole read each night, because no column says when a row changed and "
              + table.logObstacle
              + ".");
    }
    Map<String, List<String>> window = new LinkedHashMap<>(Map.of("check-column", stamps.names()));
    if (stamps.unit() != null) {
      window.put("check-unit", List.of(stamps.unit().name().toLowerCase(Locale.ROOT)));
    }
    return new Choice(
        window,
        "a window on "
            + String.join(" and ", stamps.names())
            + ", because the table has about "
            + Words.count(table.rows, "row")
            + " and "
            + table.logObstacle
            + "."
            + (stamps.setByDatabase()
                ? ""
                : " " + stamps.names().get(0) + " is a guess from its name."));
  }

  public List<String> checkColumns() {
    return settings.getOrDefault("check-column", List.of());
  }
}
