package dev.ladle.merger.csv;

import static java.util.Objects.requireNonNull;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.Column;
import dev.ladle.common.rows.ColumnType;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.rows.ValueParser;
import dev.ladle.common.rows.Vector;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.run.SizeLimit;
import dev.ladle.common.run.Warning;
import dev.ladle.common.run.Words;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.FileLayout;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.formats.registry.Formats;
import dev.ladle.merger.condition.Literals;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ProxyReader;
import org.jspecify.annotations.Nullable;

/** An RFC 4180 file whose header names some of a table's columns. */
public final class CsvFile {
  /** The column that says on which line each row starts. No real column's name ends in a space. */
  public static final Column LINE = new Column("line ", ColumnType.of(ColumnType.Kind.BIGINT));

  /**
   * What the rows are for.
   *
   * @param key the columns that every row must fill
   * @param option the one that names the file
   * @param takesNulls the columns that may be NULL in a row that has no key
   * @param numbered whether the rows get a {@link #LINE}
   */
  public record Target(
      FileLayout table,
      List<String> key,
      String option,
      List<String> takesNulls,
      boolean numbered) {}

  private static final int LONGEST_HEADER = 1 << 20;
  private static final long MAX_BYTES = 1L << 30;
  private static final Pattern SHORTENED = Pattern.compile("[-+]?[\\d.]+[eE][-+]?\\d+");

  private final Location file;
  private final CsvDialect dialect;
  private final ColumnRenames renames;
  private final Reporter reporter;
  private final SizeLimit rowLimit = SizeLimit.of(64, 128);
  private long line;
  private long charactersInRow;
  private boolean linesEndInCrlf;

  public CsvFile(Location file, CsvDialect dialect, ColumnRenames renames, Reporter reporter) {
    this.renames = renames;
    this.file = file;
    this.dialect = dialect;
    this.reporter = reporter;
  }

  /** Rewrites the file in {@code scratch}, with the table's types. */
  public Dataset convert(Target target, Location scratch) throws IOException {
    Location.Entry entry =
        file.status()
            .filter(found -> !found.directory())
            .orElseThrow(
                () ->
                    new LadleException(
                        target.option
                            + " "
                            + file
                            + " is not a file. With --csv, name the file itself."));
    if (entry.bytes() > MAX_BYTES) {
      throw new LadleException(
          file
              + " is over the limit of 1 GiB for --csv. Cut it into several files, and give each to"
              + " "
              + target.option
              + ".");
    }
    // A named pipe has no size, and can be read only once.
    FileFormat found = entry.bytes() == 0 ? null : Formats.detect(file, TextLayout.DEFAULT);
    if (found != null && found.storesTypes()) {
      throw new LadleException(file + " is " + found.name() + ". Leave out --csv.");
    }
    try (InputStream in = BOMInputStream.builder().setInputStream(file.read()).get();
        BufferedReader text =
            new BufferedReader(new InputStreamReader(in, dialect.encoding().newDecoder()));
        CSVParser parser =
            CSVFormat.RFC4180
                .builder()
                .setDelimiter(separator(text, target.table.schema()))
                .setIgnoreSurroundingSpaces(true)
                .setNullString("")
                .setQuoteMode(QuoteMode.ALL_NON_NULL)
                .get()
                .parse(limitingRows(text))) {
      return convert(parser, target, scratch);
    } catch (UncheckedIOException e) {
      throw e.getCause() instanceof CharacterCodingException
          ? new LadleException(
              e,
              "%s is not %s text. Save it as CSV UTF-8, or name its encoding, as in --csv-encoding"
                  + " windows-1252, GBK or UTF-16.",
              file,
              dialect.encoding())
          : error(
              ": "
                  + Storage.reason(requireNonNull(e.getCause()))
                  + ". Put quotes around the whole field and double those inside it, or check"
                  + " --csv-separator.");
    }
  }

  /** Returns the one that cuts the header into the most names of columns. */
  private String separator(BufferedReader text, Schema table) {
    if (dialect.separator() != null) {
      return dialect.separator();
    }
    char[] start = new char[LONGEST_HEADER];
    try {
      text.mark(start.length);
      String header =
          new String(start, 0, IOUtils.read(text, start))
              .lines()
              .filter(line -> !line.matches("[\\s\\p{Z},;\"]*"))
              .findFirst()
              .orElse("");
      text.reset();
      return Stream.of(",", ";", "\t")
          .max(
              Comparator.comparing(
                  separator ->
                      Stream.of(header.split(separator, -1))
                          .filter(
                              name ->
                                  table.indexOf(renames.renamed(nameIn(name.replace("\"", ""))))
                                      >= 0)
                          .count()))
          .orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String nameIn(@Nullable String field) {
    return SpreadsheetText.restore(trim(field));
  }

  /**
   * The parser holds a whole row in memory, and after an unclosed quote that is the rest of the
   * file.
   */
  private Reader limitingRows(Reader text) {
    return new ProxyReader(text) {
      @Override
      protected void afterRead(int characters) {
        charactersInRow += characters;
        if (charactersInRow > rowLimit.bytes()) {
          throw error(
              " is longer than "
                  + rowLimit
                  + ". Look for a quote that is never closed, and check that lines end in a line"
                  + " break.");
        }
      }
    };
  }

  private Dataset convert(CSVParser parser, Target target, Location scratch) throws IOException {
    FileLayout snapshot = target.table;
    List<String> key = target.key;
    Iterator<CSVRecord> records = parser.iterator();
    CSVRecord header = next(parser, records, record -> filledWidth(record) > 0);
    if (header == null) {
      throw new LadleException(file + " is empty. It needs a header line that names its columns.");
    }
    linesEndInCrlf = "\r\n".equals(parser.getFirstEndOfLine());
    Schema schema = columnsOf(header, snapshot.schema());
    for (String name : key) {
      if (schema.indexOf(name) < 0) {
        throw error(": the header lacks the key column " + name + ". Add that column.");
      }
    }
    Schema stored =
        target.numbered
            ? new Schema(Stream.concat(schema.columns().stream(), Stream.of(LINE)).toList())
            : schema;
    PartSpec spec =
        new PartSpec(
            scratch,
            Formats.DEFAULT.withInt96Zone(snapshot.format().int96Zone()),
            stored,
            List.of());
    Vector number = new Vector(LINE.type());
    Literals literals = new Literals(snapshot.format());
    Batch row = new Batch(schema);
    Predicate<CSVRecord> isRow =
        record -> filledWidth(record) > 0 || (key.isEmpty() && isEmptyRow(record, schema, target));
    try (PartWriter out = new PartWriter(spec, "rows")) {
      for (CSVRecord record = next(parser, records, isRow);
          record != null;
          record = next(parser, records, isRow)) {
        row.clear();
        addRow(record, header.size(), row, literals, key);
        number.clear();
        number.add(line);
        out.append(Batch.of(stored, i -> i < schema.size() ? row.column(i) : number), 0, 1);
      }
      DataFile written = out.finish().file();
      if (written.rows() == 0) {
        reporter.warning(Warning.NO_ROWS, file + " has a header and no rows.");
      }
      return new Dataset(scratch, spec.format(), stored, List.of(written), List.of(), false);
    }
  }

  /**
   * Spreadsheets leave lines that are empty, or hold only separators. Without a key, such a line
   * could be a row too.
   */
  private boolean isEmptyRow(CSVRecord record, Schema columns, Target target) {
    if (record.stream().anyMatch(Objects::nonNull)) {
      return true;
    }
    if (record.size() == columns.size() && target.takesNulls.containsAll(columns.names())) {
      throw error(
          " has no value, and could be a blank line or a row of NULLs. Remove it, or for such a row"
              + " add a column that has a value.");
    }
    return false;
  }

  private @Nullable CSVRecord next(
      CSVParser parser, Iterator<CSVRecord> records, Predicate<CSVRecord> wanted) {
    while (true) {
      line = parser.getCurrentLineNumber() + 1;
      charactersInRow = 0;
      if (!records.hasNext()) {
        return null;
      }
      CSVRecord record = records.next();
      if (wanted.test(record)) {
        return record;
      }
    }
  }

  private static int filledWidth(CSVRecord record) {
    int width = record.size();
    while (width > 0 && trim(record.get(width - 1)).isEmpty()) {
      width--;
    }
    return width;
  }

  private static String trim(@Nullable String field) {
    return field == null ? "" : field.replace('\u00a0', ' ').strip();
  }

  private Schema columnsOf(CSVRecord header, Schema snapshot) {
    List<Column> columns = new ArrayList<>();
    for (int field = 0; field < filledWidth(header); field++) {
      String name = renames.apply(nameIn(header.get(field)));
      int index = snapshot.indexOf(name);
      if (index < 0) {
        String hint =
            name.contains("\0")
                ? " The file looks like UTF-16: add --csv-encoding UTF-16."
                : name.matches("(?s).*[;\t|,].*")
                    ? " If another character separates the fields, give it with --csv-separator."
                    : "";
        throw error(
                ": the header names "
                    + Words.quoted(name)
                    + ", but the table's columns are "
                    + String.join(", ", snapshot.names())
                    + "."
                    + hint)
            .as(hint.isEmpty() ? Problem.UNKNOWN_CSV_COLUMN : null);
      }
      if (columns.contains(snapshot.columns().get(index))) {
        throw error(": the header names " + name + " twice. Remove one of the columns.");
      }
      columns.add(snapshot.columns().get(index));
    }
    return new Schema(columns);
  }

  private void addRow(
      CSVRecord record, int headerFields, Batch row, Literals literals, List<String> key) {
    Schema schema = row.schema();
    if (record.size() < schema.size()
        || record.size() > headerFields
        || filledWidth(record) > schema.size()) {
      throw error(
          " has "
              + Words.count(record.size(), "field")
              + " where the header has "
              + schema.size()
              + ". Correct the line; a value that holds the separator needs quotes.");
    }
    for (int column = 0; column < schema.size(); column++) {
      String field = record.get(column);
      Vector vector = row.column(column);
      boolean text = vector.type().kind() == ColumnType.Kind.STRING;
      String name = schema.name(column);
      try {
        if (field != null && (text || !trim(field).isEmpty())) {
          checkAllDigits(field, vector.type(), name);
          literals.parse(text ? SpreadsheetText.restore(asTyped(field)) : trim(field), vector);
        } else if (key.stream().anyMatch(name::equalsIgnoreCase)) {
          throw error(", column " + name + ": the key is empty. Fill it in, or remove the line.");
        } else {
          vector.addNull();
        }
      } catch (ValueParser.BadValueException e) {
        throw error(
            ", column "
                + name
                + ": "
                + Words.quoted(String.valueOf(field))
                + " is not "
                + e.getMessage()
                + ". Write it that way, since other forms can mean two things; for NULL leave it"
                + " empty.");
      }
    }
  }

  /** Where lines end in a bare LF, nothing has converted them, so a CRLF belongs to its value. */
  private String asTyped(String text) {
    return linesEndInCrlf ? text.replace("\r\n", "\n") : text;
  }

  private void checkAllDigits(String field, ColumnType type, String name) {
    if (type.kind() == ColumnType.Kind.DECIMAL && SHORTENED.matcher(trim(field)).matches()) {
      throw error(
          ", column "
              + name
              + ": "
              + Words.quoted(field)
              + " is how a spreadsheet shortens a long number, so digits may be lost. Format the"
              + " column as text, and write every digit.");
    }
  }

  private LadleException error(String problem) {
    return new LadleException(file + ", line " + line + problem);
  }
}
