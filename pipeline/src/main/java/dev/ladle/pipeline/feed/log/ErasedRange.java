package dev.ladle.pipeline.feed.log;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.extractor.log.Alteration;
import dev.ladle.extractor.log.ChangeLog;
import dev.ladle.extractor.schema.ValueLosses;
import dev.ladle.pipeline.feed.Erasure;
import dev.ladle.pipeline.logged.Relay;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A shard's log without its erased rows. Where those were not looked for, any row is a gap. */
record ErasedRange(ChangeLog.Range log, String shard, List<Erasure> erasures)
    implements ChangeLog.Range {
  static ChangeLog.Range of(ChangeLog.Range log, String shard, List<Erasure> erasures) {
    return erasures.isEmpty() ? log : new ErasedRange(log, shard, erasures);
  }

  @Override
  public Optional<ChangeLog.Gaps> gaps(LoggedTable definition, long from, long to)
      throws IOException {
    Optional<ChangeLog.Gaps> others = log.gaps(definition, from, to);
    Instant unsearched =
        erasures.stream()
            .map(erasure -> erasure.unsearchedUntil(shard, server()))
            .max(Comparator.naturalOrder())
            .orElseThrow();
    long end = Math.min(to, log.cut(unsearched).order());
    if (from >= end || !log.hasRows(from, end)) {
      return others;
    }
    String cause = "the log may hold rows that have been erased";
    return Optional.of(
        new ChangeLog.Gaps(
            new ChangeLog.Gap(from, cause),
            others
                .map(ChangeLog.Gaps::last)
                .filter(gap -> gap.order() >= end)
                .orElse(new ChangeLog.Gap(end - 1, cause))));
  }

  private String server() {
    return log.end().position().server();
  }

  @Override
  public ValueLosses read(
      ChangeLog.Decoding decoding, long from, long to, ChangeLog.Listener listener)
      throws IOException {
    Map<String, Set<Integer>> erased = new HashMap<>();
    erasures.stream()
        .flatMap(erasure -> Stream.ofNullable(erasure.logs().get(shard)))
        .filter(searched -> searched.server().equals(server()))
        .forEach(
            searched ->
                searched
                    .images()
                    .forEach(
                        (transaction, images) ->
                            erased
                                .computeIfAbsent(transaction, absent -> new HashSet<>())
                                .addAll(images)));
    return log.read(
        decoding,
        from,
        to,
        new Relay(listener) {
          private long current = -1;
          private Set<Integer> skipped = Set.of();

          @Override
          public boolean wants(long transaction, int image) {
            if (transaction != current && !erased.isEmpty()) {
              current = transaction;
              skipped = erased.getOrDefault(log.nameOf(transaction), Set.of());
            }
            return !skipped.contains(image) && listener.wants(transaction, image);
          }
        });
  }

  @Override
  public List<Alteration> alterations(LoggedTable start, long from, long to) throws IOException {
    return log.alterations(start, from, to);
  }

  @Override
  public ChangeLog.Range of(LoggedTable.Ancestor ancestor) {
    return log.of(ancestor);
  }

  @Override
  public long start() {
    return log.start();
  }

  @Override
  public Instant completeFrom() {
    return log.completeFrom();
  }

  @Override
  public void advance() throws IOException {
    log.advance();
  }

  @Override
  public ChangeLog.Cut end() {
    return log.end();
  }

  @Override
  public ChangeLog.Cut cut(Instant moment) throws IOException {
    return log.cut(moment);
  }

  @Override
  public boolean hasRows(long from, long to) throws IOException {
    return log.hasRows(from, to);
  }

  @Override
  public String nameOf(long transaction) {
    return log.nameOf(transaction);
  }
}
