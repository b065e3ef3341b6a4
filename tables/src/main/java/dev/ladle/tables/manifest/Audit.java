package dev.ladle.tables.manifest;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a table's rows have been compared with the source, and what this run's comparison found.
 *
 * @param turns the latest one of each part of the table, oldest first
 * @param compared how many rows this run compared, or read afresh
 * @param unmended the rows that differ in a way that only the user can settle
 */
public record Audit(List<Turn> turns, long compared, long mended, long unmended) {
  public static final Audit NONE = new Audit(List.of(), 0, 0, 0);

  /**
   * One run's part of the table, which starts where the turn before it ended.
   *
   * @param day the day whose turn it was
   * @param rows how many it compared; 0 for a read of the whole table
   * @param next where the next turn starts; absent at the table's end
   */
  public record Turn(Instant at, LocalDate day, long rows, @Nullable Place next) {
    public Turn {
      requireNonNull(at, "an audit's turn has no time");
      requireNonNull(day, "an audit's turn has no day");
    }
  }

  /** A place in a shard. {@code by} is key, hash or period. */
  public record Place(String shard, String by, List<String> values) {
    public Place {
      requireNonNull(shard, "an audit's place has no shard");
      requireNonNull(by, "an audit's place has no kind");
      values = List.copyOf(values);
    }
  }

  public Audit {
    turns = List.copyOf(turns);
  }

  public static Audit ofWholeRead(Instant at, LocalDate day, long rows) {
    return new Audit(List.of(new Turn(at, day, 0, null)), rows, 0, 0);
  }

  public Optional<Turn> last() {
    return turns.stream().reduce((first, later) -> later);
  }

  /** Returns the moment since which every row has been checked, if each has. */
  public Optional<Instant> since() {
    return turns.stream().anyMatch(turn -> turn.next == null)
        ? Optional.of(turns.get(0).at)
        : Optional.empty();
  }

  /** Returns it for a run that compares nothing. */
  public Audit carried() {
    return found(0, 0, 0);
  }

  public Audit found(long rows, long corrected, long left) {
    return new Audit(turns, rows, corrected, left);
  }

  /** {@code reached} says whether the new turn has come as far as a place of the round before. */
  public Audit after(Turn turn, Predicate<Place> reached) {
    int roundEnd = turns.stream().map(each -> each.next == null).toList().indexOf(true);
    long covered =
        turn.next == null
            ? roundEnd + 1
            : turns.stream()
                .limit(Math.max(0, roundEnd))
                .takeWhile(each -> reached.test(requireNonNull(each.next)))
                .count();
    return new Audit(
        Stream.concat(turns.stream().skip(covered), Stream.of(turn)).toList(), turn.rows, 0, 0);
  }
}
