package dev.ladle.it.simulation;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.ladle.common.model.SyncPeriod;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Says what a period may hold. Each method returns what is wrong, or empty. */
record Model(Scenario scenario, Application application) {
  static int id(Map<String, String> cells) {
    return Integer.parseInt(cells.get("id"));
  }

  static int version(Map<String, String> cells) {
    return Integer.parseInt(cells.get("v"));
  }

  /**
   * Judges a period that a run has written while the source was in that state.
   *
   * @param before what the run built on
   * @param last whether it is the last period that the run was to make
   */
  Optional<String> judge(
      SyncPeriod period,
      List<Map<String, String>> rows,
      List<Map<String, String>> before,
      Application.State source,
      boolean last) {
    return rows.stream()
        .filter(cells -> !isGenuine(cells))
        .findFirst()
        .map(cells -> "no such row was written: " + cells)
        .or(
            () ->
                switch (scenario.mode()) {
                  case MERGE -> snapshot(period, current(rows), current(before), source, last);
                  case REPLACE ->
                      rows.size() != source.rows().size()
                          ? Optional.of("it has another number of rows")
                          : lacking(source.rows().values().stream(), rows, source);
                  case APPEND -> appended(period, rows, before, source);
                });
  }

  private boolean isGenuine(Map<String, String> cells) {
    Row row = application.written(version(cells));
    String card = Application.card(version(cells));
    return row != null
        && row.id() == id(cells)
        && (scenario.hides()
            ? !cells.containsKey("secret") && cells.get("card").matches("\\D*" + card.substring(8))
            : cells.containsKey("secret") && cells.get("card").equals(card));
  }

  private static List<Map<String, String>> current(List<Map<String, String>> rows) {
    return rows.stream()
        .filter(cells -> cells.getOrDefault("valid_to", "9999").startsWith("9999"))
        .toList();
  }

  private static boolean isMarked(Map<String, String> cells) {
    return cells.containsKey("deleted_dt");
  }

  private static Optional<String> lacking(
      Stream<Row> wanted, List<Map<String, String>> rows, Application.State source) {
    return wanted
        .filter(
            row ->
                rows.stream()
                    .noneMatch(
                        cells ->
                            version(cells) == row.version()
                                && !isMarked(cells)
                                && source.added().entrySet().stream()
                                    .allMatch(
                                        column ->
                                            String.valueOf(
                                                    row.version() <= column.getValue()
                                                        ? Application.DEFAULT
                                                        : row.version())
                                                .equals(cells.get(column.getKey())))))
        .findFirst()
        .map(row -> "it lacks " + row);
  }

  /**
   * A row that has changed since the period's end may be in any state from the last snapshot's on.
   */
  private Optional<String> snapshot(
      SyncPeriod period,
      List<Map<String, String>> rows,
      List<Map<String, String>> before,
      Application.State source,
      boolean last) {
    if (rows.stream().map(Model::id).distinct().count() < rows.size()) {
      return Optional.of("a key is there twice");
    }
    Map<Integer, Map<String, String>> byId =
        rows.stream().collect(toMap(Model::id, cells -> cells));
    boolean keeps = !scenario.deletes().equals("drop");
    for (Map<String, String> old : before) {
      Map<String, String> now = byId.get(id(old));
      if (now == null ? keeps : version(now) < version(old)) {
        return Optional.of("it has lost " + old);
      }
    }
    return rows.stream()
        .filter(
            cells ->
                last
                    && !source.rows().containsKey(id(cells))
                    && !scenario.deletes().equals("keep")
                    && !isMarked(cells))
        .findFirst()
        .map(cells -> "a deleted row stays: " + cells)
        .or(
            () ->
                lacking(
                    source.rows().values().stream()
                        .filter(
                            row ->
                                row.stamp() == null ? last : row.isBefore(Scenario.endOf(period))),
                    rows,
                    source));
  }

  SyncPeriod periodOf(Row row) {
    return row.stamp() == null
        ? SyncPeriod.unstamped(scenario.hourly())
        : scenario.periodAt(row.stamp());
  }

  private Optional<String> appended(
      SyncPeriod period,
      List<Map<String, String>> rows,
      List<Map<String, String>> before,
      Application.State source) {
    Set<Integer> versions = rows.stream().map(Model::version).collect(toSet());
    if (versions.size() < rows.size()) {
      return Optional.of("a row is there twice");
    }
    return before.stream()
        .filter(cells -> !versions.contains(version(cells)))
        .findFirst()
        .map(cells -> "it has lost " + cells)
        .or(
            () ->
                rows.stream()
                    .filter(cells -> !periodOf(application.written(version(cells))).equals(period))
                    .findFirst()
                    .map(cells -> "a row of another period is in it: " + cells))
        .or(
            () ->
                lacking(
                    source.rows().values().stream().filter(row -> periodOf(row).equals(period)),
                    rows,
                    source));
  }

  /** Judges an append table after a run that has succeeded. */
  Optional<String> judgeWhole(Copy copy, SyncPeriod last, Application.State source) {
    Set<Integer> versions =
        copy.periods().values().stream()
            .flatMap(period -> period.rows().stream())
            .map(Model::version)
            .collect(toSet());
    return source.rows().values().stream()
        .filter(row -> row.isBefore(Scenario.endOf(last)) && !versions.contains(row.version()))
        .findFirst()
        .map(row -> "no partition has " + row);
  }
}
