package dev.ladle.extractor.log;

import dev.ladle.common.model.LogPosition;
import dev.ladle.common.model.LoggedTable;
import dev.ladle.common.rows.Batch;
import dev.ladle.extractor.schema.Relation;
import dev.ladle.extractor.schema.RowMapping;
import dev.ladle.extractor.schema.Selection;
import dev.ladle.extractor.schema.SourceColumn;
import dev.ladle.extractor.schema.ValueLosses;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A server's log of committed changes. */
public interface ChangeLog {
  /**
   * A place between two transactions.
   *
   * @param order compares it with other places of the same range
   * @param doubt why it may not be the moment that was asked for
   */
  record Cut(long order, LogPosition position, @Nullable String doubt) {}

  /** A change to a table that the log holds no usable rows for. */
  record Gap(long order, String cause) {}

  /** The first and the last gap of a stretch of the log. */
  record Gaps(Gap first, Gap last) {}

  /** How long a server keeps its log, and the statement that makes it a week. */
  record Retention(Duration kept, String remedy) {}

  /** Which image of a changed row to deliver. */
  enum Image {
    BEFORE,
    AFTER
  }

  /**
   * What to decode, and where to put it.
   *
   * @param definition the table as it was in that stretch of the log
   * @param fills the values of the columns that it gained later. Any other that it lacks is NULL
   * @param rows a row that does not meet its condition counts as absent
   */
  record Decoding(
      LoggedTable definition,
      Map<String, Alteration.Fill> fills,
      Selection rows,
      RowMapping mapping,
      List<SourceColumn> key,
      Image image) {
    public Decoding(
        LoggedTable definition,
        Selection rows,
        RowMapping mapping,
        List<SourceColumn> key,
        Image image) {
      this(definition, Map.of(), rows, mapping, key, image);
    }
  }

  /** Finds the name of whoever reads the log. */
  interface Reader {
    String name() throws IOException;
  }

  /** What a statement did to a row. */
  enum Operation {
    INSERT,
    UPDATE,
    DELETE
  }

  /**
   * Receives changes in commit order. Where {@code absent} is set, no row has the key, and only the
   * key has values.
   */
  interface Listener {
    void changed(Batch rows, BitSet absent) throws IOException;

    /**
     * Is told of each event before its rows.
     *
     * @param event orders the events of all tables in the transaction
     * @param cascades false if the session had turned foreign keys off
     */
    default void begins(int event, Operation operation, boolean cascades) {}

    /**
     * Is told that a row of the coming batch kept a value which the log leaves out, and so has NULL
     * in that column. If it has {@code moved}, the row before it has its former key.
     */
    default void keeps(int row, int column, boolean moved) {}

    /**
     * Is asked before each row is added to a batch, and returns false to leave it out.
     *
     * @param transaction its order in the range
     * @param image counts the table's row images in that transaction, old and new ones alike
     */
    default boolean wants(long transaction, int image) {
      return true;
    }
  }

  /** One table's part of the log, from some place up to where the log has been read. */
  interface Range {
    long start();

    /** It holds every transaction that committed at this moment or later. */
    Instant completeFrom();

    /** Reads on to the log's present end. */
    void advance() throws IOException;

    Cut end();

    /** Returns the place before the first transaction at or after this moment, or else the end. */
    Cut cut(Instant moment) throws IOException;

    /** Finds all that keeps the rows there from being read under this one definition. */
    Optional<Gaps> gaps(LoggedTable definition, long from, long to) throws IOException;

    /** Returns the table's DDL there, up to the first that is not understood. */
    List<Alteration> alterations(LoggedTable start, long from, long to) throws IOException;

    /** Returns the same part of the log for a table above this one. */
    Range of(LoggedTable.Ancestor ancestor);

    /** True if the log holds a change of some row of the table there. */
    boolean hasRows(long from, long to) throws IOException;

    /** Returns a name for a transaction that holds in every read of this server's log. */
    String nameOf(long transaction);

    /** That part must have no gap. */
    ValueLosses read(Decoding decoding, long from, long to, Listener listener) throws IOException;
  }

  /** Fails, with the remedy, unless the settings, the account and this table suit the log. */
  void check(Selection rows, RowMapping mapping, List<SourceColumn> key) throws IOException;

  /** Is called before a load, from which on the log must hold the table's changes. */
  default void prepare(Relation table) throws IOException {}

  /**
   * Returns once a load will see each transaction that the log had at its last reading. It returns
   * false if it cannot tell.
   */
  default boolean awaitWriters(Relation table) throws IOException {
    return false;
  }

  /** Returns what {@code --changes} calls it. */
  String name();

  /**
   * Returns it for one reader, if the server keeps a log for each.
   *
   * @param reader gives a name of lower-case letters, digits and underscores
   * @param insertsOnly whether updates and deletes of the table do not matter
   */
  default ChangeLog readBy(Reader reader, boolean insertsOnly) throws IOException {
    return this;
  }

  /** Returns what keeps the log for that reader. */
  default Optional<ReplicationSlot> slot() {
    return Optional.empty();
  }

  /** True if it has each changed row's former state, so that a load can be taken back. */
  boolean canUndo();

  /** Returns one row of constants. */
  Batch evaluate(Relation table, RowMapping constants) throws IOException;

  /** True if the two give rows the same columns and values. */
  default boolean isAlike(LoggedTable one, LoggedTable other) {
    Function<LoggedTable, List<List<String>>> columns =
        table ->
            table.columns().stream()
                .map(
                    column ->
                        List.of(
                            column.name(),
                            column(column).type().canonicalName(),
                            column.collation().replaceFirst("(mb3)?_.*", "")))
                .toList();
    return one.cascades().equals(other.cascades())
        && columns.apply(one).equals(columns.apply(other));
  }

  LoggedTable describe(Relation table);

  /** Returns how long the server keeps its log, unless that is for ever. */
  Optional<Retention> retention();

  /**
   * True if the server leaves out some statements that change the table, so that only its catalog
   * can show them.
   */
  boolean isFiltered();

  /** Returns a column that the table had when its rows were logged. */
  SourceColumn column(LoggedTable.LoggedColumn logged);

  /**
   * Returns empty if the log after this position is gone. It fails if the position is in another
   * log.
   */
  Optional<Range> since(LogPosition position, Relation table) throws IOException;

  /** The range begins later than was asked if the log does not reach back so far. */
  Range since(Instant moment, Relation table) throws IOException;
}
