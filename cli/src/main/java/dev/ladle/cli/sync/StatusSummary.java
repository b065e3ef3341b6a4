package dev.ladle.cli.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.ladle.cli.command.PartitionSummary;
import dev.ladle.common.model.WhenMissing;
import dev.ladle.common.run.Words;
import dev.ladle.pipeline.source.LatestSnapshot;
import dev.ladle.pipeline.status.FailureRecord;
import dev.ladle.pipeline.status.TableStatus;
import dev.ladle.pipeline.verify.VerificationRecord;
import dev.ladle.tables.PeriodPartition;
import dev.ladle.tables.manifest.ColumnChoices;
import dev.ladle.tables.manifest.Manifest;
import dev.ladle.tables.manifest.Provenance;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table's line of {@code status}. The names of the components are JSON fields.
 *
 * @param status ok, failed, gone, late, future, missing, damaged, unmasked or filling
 * @param snapshot the latest, with the changes and seconds of the night that made it
 */
record StatusSummary(
    String table,
    String status,
    @Nullable String error,
    @Nullable String dt,
    boolean open,
    @Nullable String completeUntil,
    @Nullable String heldBackBy,
    @Nullable Long ageSeconds,
    @Nullable PartitionSummary snapshot,
    List<Gap> gaps,
    @Nullable Verification lastVerification,
    @Nullable FailureRecord lastFailure,
    @Nullable String path,
    @Nullable String mode,
    @Nullable String period,
    Map<String, String> masks,
    List<String> excludedColumns,
    @Nullable LogSummary binlog,
    @Nullable String deletes,
    Map<String, List<String>> settings,
    int clearPeriods,
    List<Slot> slots,
    @Nullable String checkedSince) {
  /**
   * {@code filling} says that it holds half of what the server allows, or has not moved for days.
   */
  record Slot(
      String name,
      long heldBytes,
      @Nullable Long limitBytes,
      String heldBy,
      String heldSince,
      boolean filling) {
    String text() {
      return "the slot "
          + name
          + " held "
          + Words.bytes(heldBytes)
          + " of log at the last run"
          + (limitBytes == null ? "" : " and may hold " + Words.bytes(limitBytes))
          + ", for "
          + heldBy
          + " since "
          + heldSince;
    }
  }

  record Gap(String from, String to) {
    String text() {
      return from.equals(to) ? from : from + ".." + to;
    }
  }

  record Verification(String dt, String at, boolean equal) {}

  // Each costs a call to the NameNode, for every table.
  private static final int DAYS_SEARCHED = 100;

  static final List<String> HEADINGS =
      List.of(
          "TABLE",
          "STATUS",
          "LATEST",
          "ROWS",
          "INSERTED",
          "UPDATED",
          "DELETED",
          "SECONDS",
          "CHECKED SINCE",
          "VERIFIED",
          "GAPS");

  static StatusSummary of(String table, TableStatus found, @Nullable Duration maxAge, Instant now)
      throws IOException {
    LatestSnapshot latest = found.latest();
    Manifest manifest = found.manifest();
    OffsetDateTime complete = found.completeUntil().orElse(null);
    Duration age = complete == null ? null : Duration.between(complete.toInstant(), now);
    Provenance.Day day = manifest == null ? null : manifest.provenance().day();
    Provenance.Source source = latest == null ? null : latest.source();
    ColumnChoices choices = source == null ? ColumnChoices.NONE : source.choices();
    OffsetDateTime future = found.futureClaim(now).orElse(null);
    List<Slot> slots =
        found.slots().stream()
            .map(
                slot ->
                    new Slot(
                        slot.name(),
                        slot.held().bytes(),
                        slot.held().limit(),
                        slot.heldBy(),
                        slot.heldSince().toString(),
                        slot.isFilling(now)))
            .toList();
    return new StatusSummary(
        table,
        future != null
            ? "future"
            : found.failure() != null
                ? (found.failure().isOfGoneTable() ? "gone" : "failed")
                : age == null
                    ? "missing"
                    : maxAge != null && age.compareTo(maxAge) > 0
                        ? "late"
                        : found.clearPeriods() > 0
                            ? "unmasked"
                            : slots.stream().anyMatch(Slot::filling) ? "filling" : "ok",
        future == null
            ? null
            : "its latest snapshot claims to be complete up to "
                + future
                + ", so a clock is or was wrong. ladle sync says how to recover.",
        latest == null ? null : latest.period().toString(),
        day != null && day.open(),
        complete == null ? null : DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(complete),
        found.heldBackBy().orElse(null),
        age == null ? null : age.toSeconds(),
        latest == null || manifest == null ? null : PartitionSummary.of(latest.published()),
        found.gaps().stream()
            .map(gap -> new Gap(gap.from().toString(), gap.to().toString()))
            .toList(),
        lastVerification(found),
        found.failure(),
        latest == null ? null : latest.table().toString(),
        latest == null ? null : latest.mode().toString(),
        latest == null ? null : latest.period().isHour() ? "hour" : "day",
        choices.masks(),
        choices.excluded(),
        LogSummary.of(latest == null ? null : latest.log(), now),
        manifest == null || source == null
            ? null
            : policy(manifest.provenance().rules().whenMissing()),
        found.settings(),
        found.clearPeriods(),
        slots,
        manifest == null ? null : AuditSummary.of(manifest.provenance().audit()).checkedSince());
  }

  private static @Nullable Verification lastVerification(TableStatus found) throws IOException {
    for (PeriodPartition partition : found.newestFirst().stream().limit(DAYS_SEARCHED).toList()) {
      Optional<VerificationRecord> verified =
          VerificationRecord.read(requireNonNull(found.latest()).table(), partition);
      if (verified.isPresent()) {
        return new Verification(
            partition.period().toString(),
            verified.get().instant().toString(),
            !verified.get().differs());
      }
    }
    return null;
  }

  static StatusSummary damaged(String table, String error) {
    return new StatusSummary(
        table, "damaged", error, null, false, null, null, null, null, List.of(), null, null, null,
        null, null, Map.of(), List.of(), null, null, Map.of(), 0, List.of(), null);
  }

  /** Returns what is said of the table below the columns. */
  List<String> notes() {
    List<String> choices = new ArrayList<>();
    if (mode != null && !mode.equals("merge")) {
      choices.add("mode " + mode);
    } else if (deletes != null) {
      choices.add("deletes " + deletes);
    }
    if (binlog != null) {
      choices.add(
          (slots.isEmpty() ? "from the binary log, " : "from the log, ")
              + binlog.text()
              + (binlog.exact() ? "" : ", because " + binlog.notExact()));
    }
    slots.forEach(slot -> choices.add(slot.text()));
    masks.forEach((column, mask) -> choices.add(column + " masked by " + mask));
    excludedColumns.forEach(column -> choices.add(column + " excluded"));
    if (clearPeriods > 0) {
      choices.add("but clear in " + Words.count(clearPeriods, "period"));
    }
    return Stream.concat(
            choices.isEmpty()
                ? Stream.empty()
                : Stream.of(table + ": " + String.join(", ", choices) + "."),
            Stream.ofNullable(lastFailure)
                .map(
                    failure ->
                        table
                            + (failure.isOfGoneTable() ? " was first missed at " : " failed at ")
                            + failure.failedAt()
                            + ": "
                            + failure.error()))
        .toList();
  }

  String problem() {
    if (error != null) {
      return table + " is " + (status.equals("future") ? "in the future" : status) + ": " + error;
    }
    if (status.equals("unmasked")) {
      return table
          + " holds clear values of masked or excluded columns in "
          + Words.count(clearPeriods, "period")
          + ". ladle erase --clear-values removes them for good.";
    }
    if (status.equals("filling")) {
      return table
          + " may fill PostgreSQL's disk: "
          + slots.stream().filter(Slot::filling).map(Slot::text).collect(joining("; "))
          + ". Sync that table, or let it go with ladle drop-slot --table.";
    }
    if (lastFailure != null) {
      return lastFailure.isOfGoneTable()
          ? table + " has left the source."
          : table + " failed at " + lastFailure.failedAt() + ".";
    }
    return table
        + " is "
        + status
        + (completeUntil == null
            ? ""
            : ": it is complete up to "
                + completeUntil
                + (heldBackBy == null ? "" : ", because of " + heldBackBy))
        + ".";
  }

  List<String> cells() {
    List<String> cells =
        new ArrayList<>(List.of(table, status, dt == null ? "-" : dt + (open ? " (open)" : "")));
    cells.addAll(
        snapshot == null
            ? Collections.nCopies(5, "-")
            : List.of(
                Words.number(snapshot.rows()),
                Words.number(snapshot.inserted()),
                Words.number(snapshot.updated()),
                Words.number(snapshot.deleted()),
                String.format(Locale.ROOT, "%.1f", snapshot.seconds())));
    cells.add(requireNonNullElse(checkedSince, "never"));
    cells.add(
        lastVerification == null
            ? "never"
            : lastVerification.dt + (lastVerification.equal ? " equal" : " DIFFERS"));
    cells.add(gaps.isEmpty() ? "none" : gaps.stream().map(Gap::text).collect(joining(", ")));
    return cells;
  }

  /** Returns it as {@code --deletes} spells it. */
  static String policy(WhenMissing deletes) {
    return switch (deletes) {
      case KEEP -> "keep";
      case DELETE -> "drop";
      case MARK -> "mark";
    };
  }
}
