package dev.ladle.extractor.mysql.binlog.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.model.LoggedTable;
import dev.ladle.extractor.mysql.binlog.events.EventBytes;
import dev.ladle.extractor.mysql.types.MySqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The event that describes a table before its rows. */
public final class TableMap {
  private static final int SET_LABELS = 5;
  private static final int ENUM_LABELS = 6;

  private final LoggedType[] types;
  private final Map<Integer, List<byte[]>> labels = new HashMap<>();

  /** {@code in} stands after the table's name. */
  public TableMap(EventBytes in) {
    types = new LoggedType[in.packed()];
    int codes = in.skip(types.length);
    int length = in.packed();
    EventBytes metadata = new EventBytes(in.array(), in.skip(length), length);
    for (int i = 0; i < types.length; i++) {
      types[i] =
          i > 0 && types[i - 1].code() == LoggedType.UNKNOWN
              ? types[i - 1]
              : LoggedType.read(in.array()[codes + i] & 255, metadata);
    }
    in.skip((types.length + 7) / 8);
    while (in.remaining() > 0) {
      int field = in.oneByte();
      int size = in.packed();
      EventBytes value = new EventBytes(in.array(), in.skip(size), size);
      if (field == SET_LABELS || field == ENUM_LABELS) {
        readLabels(value, field == SET_LABELS ? LoggedType.SET : LoggedType.ENUM);
      }
    }
  }

  private void readLabels(EventBytes in, int code) {
    for (int column = 0; column < types.length; column++) {
      if (types[column].code() == code) {
        List<byte[]> own = new ArrayList<>();
        for (int count = in.packed(); own.size() < count; ) {
          int length = in.packed();
          int at = in.skip(length);
          own.add(Arrays.copyOfRange(in.array(), at, at + length));
        }
        labels.put(column, own);
      }
    }
  }

  public int size() {
    return types.length;
  }

  LoggedType type(int column) {
    return types[column];
  }

  public boolean isReadable() {
    return types[types.length - 1].code() != LoggedType.UNKNOWN;
  }

  /** Returns an ENUM's or a SET's labels in UTF-8, unless they cannot be known. */
  Optional<List<byte[]>> labels(int column, LoggedTable.LoggedColumn declared) {
    // The catalog shows a question mark for each character that has four bytes in UTF-8, and hex
    // for bytes that are no text.

    boolean unsure =
        (declared.type().contains("?")
                && declared.collation().matches("(utf8mb4|utf16|utf32|gb18030).*"))
            || declared.type().matches("(?s).*[(,]x'.*");
    if (unsure) {
      return Optional.ofNullable(
          declared.collation().matches("(utf8mb4.*|binary)?") ? labels.get(column) : null);
    }
    return Optional.of(
        Pattern.compile("'((?:[^'\\\\]++|''|\\\\.)*+)'", Pattern.DOTALL)
            .matcher(declared.type())
            .results()
            .map(
                label ->
                    Pattern.compile("''|\\\\(.)")
                        .matcher(label.group(1))
                        .replaceAll(
                            escape ->
                                Matcher.quoteReplacement(
                                    escape.group(1) == null
                                        ? "'"
                                        : escape
                                            .group(1)
                                            .replace("n", "\n")
                                            .replace("r", "\r")
                                            .replace("0", "\0")))
                        .getBytes(UTF_8))
            .toList());
  }

  /** Returns why rows under this map cannot be read as those of the table, if they cannot. */
  public Optional<String> mismatch(LoggedTable table) {
    List<LoggedTable.LoggedColumn> columns = table.columns();
    if (columns.size() != types.length
        || IntStream.range(0, types.length)
            .anyMatch(i -> !types[i].fits(MySqlType.parse(columns.get(i).type())))) {
      return Optional.of("the log's rows have other columns than the account sees");
    }
    return IntStream.range(0, types.length)
        .filter(
            i ->
                (types[i].code() == LoggedType.ENUM || types[i].code() == LoggedType.SET)
                    && labels(i, columns.get(i)).isEmpty())
        .mapToObj(
            i ->
                "a label of column "
                    + columns.get(i).name()
                    + " may not be as the catalog shows it (SET PERSIST binlog_row_metadata = FULL"
                    + " puts the labels into the log)")
        .findFirst();
  }
}
