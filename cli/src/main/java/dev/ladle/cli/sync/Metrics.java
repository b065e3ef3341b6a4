package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tables' states in Prometheus's text format. */
final class Metrics {
  private Metrics() {}

  static List<String> lines(List<StatusSummary> tables) {
    List<String> lines = new ArrayList<>();
    gauge(
        lines,
        tables,
        "ok",
        "1 if the table's status is ok.",
        table -> table.status().equals("ok") ? 1 : 0);
    gauge(
        lines,
        tables,
        "failed",
        "1 if the table's last run failed, or a gate stopped it.",
        table -> table.lastFailure() == null ? 0 : 1);
    gauge(
        lines,
        tables,
        "last_failure_timestamp_seconds",
        "When that run failed.",
        table ->
            table.lastFailure() == null
                ? null
                : Instant.parse(table.lastFailure().failedAt()).getEpochSecond());
    gauge(
        lines,
        tables,
        "complete_until_timestamp_seconds",
        "The copy holds every change before this.",
        table ->
            table.completeUntil() == null
                ? null
                : OffsetDateTime.parse(table.completeUntil()).toEpochSecond());
    gauge(lines, tables, "age_seconds", "How long ago that was.", StatusSummary::ageSeconds);
    gauge(
        lines,
        tables,
        "rows",
        "The rows of the latest partition.",
        table -> table.snapshot() == null ? null : table.snapshot().rows());
    gauge(
        lines,
        tables,
        "changed_rows",
        "The rows that its run inserted, updated or deleted.",
        table ->
            table.snapshot() == null
                ? null
                : table.snapshot().inserted()
                    + table.snapshot().updated()
                    + table.snapshot().deleted());
    gauge(
        lines,
        tables,
        "duration_seconds",
        "How long that run took.",
        table -> table.snapshot() == null ? null : table.snapshot().seconds());
    gauge(
        lines,
        tables,
        "exact",
        "1 if the latest snapshot from a log is exact.",
        table -> table.binlog() == null ? null : table.binlog().exact() ? 1 : 0);
    gauge(
        lines,
        tables,
        "log_expiry_timestamp_seconds",
        "When the binary log that the next run needs may be purged.",
        table ->
            table.binlog() == null || table.binlog().expiresAt() == null
                ? null
                : Instant.parse(table.binlog().expiresAt()).getEpochSecond());
    gauge(
        lines,
        tables,
        "checked_since_timestamp_seconds",
        "Every row has been compared with the source since this.",
        table ->
            table.checkedSince() == null
                ? null
                : Instant.parse(table.checkedSince()).getEpochSecond());
    gauge(
        lines,
        tables,
        "differs",
        "1 if the last verification found differences.",
        table ->
            table.lastVerification() == null ? null : table.lastVerification().equal() ? 0 : 1);
    gauge(
        lines,
        tables,
        "clear_periods",
        "The periods that hold clear values of masked or excluded columns.",
        StatusSummary::clearPeriods);
    gauge(
        lines,
        tables,
        "slot_held_bytes",
        "The log that the table's replication slots held at the last run.",
        table ->
            table.slots().isEmpty()
                ? null
                : table.slots().stream().mapToLong(StatusSummary.Slot::heldBytes).sum());
    gauge(
        lines,
        tables,
        "slot_filling",
        "1 if one holds half of what the server allows, or has not moved for three days.",
        table ->
            table.slots().isEmpty()
                ? null
                : table.slots().stream().anyMatch(StatusSummary.Slot::filling) ? 1 : 0);
    return lines;
  }

  private static void gauge(
      List<String> lines,
      List<StatusSummary> tables,
      String name,
      String help,
      Function<StatusSummary, @Nullable Number> value) {
    lines.addAll(
        List.of(
            "# HELP ladle_table_" + name + " " + help, "# TYPE ladle_table_" + name + " gauge"));
    for (StatusSummary table : tables) {
      Number number = value.apply(table);
      if (number != null) {
        lines.add(
            "ladle_table_"
                + name
                + "{table="
                + quoted(table.table())
                + ",path="
                + quoted(requireNonNullElse(table.path(), ""))
                + "} "
                + number);
      }
    }
  }

  private static String quoted(String label) {
    return '"' + label.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
  }
}
