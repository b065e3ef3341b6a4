package dev.ladle.partition;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ladle.run.LadleException;
import dev.ladle.storage.Location;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a file's first bytes say that it is. */
enum FileKind {
  // Text can begin with any of these letters too, but does not go on with a control character.
  PARQUET("Parquet", "PAR1[\\x00-\\x1f]"),
  AVRO("Avro", "Obj\\x01"),
  ORC("ORC", "ORC(?s:.{0,12})[\\x00\\x02-\\x08\\x0e-\\x1e]"),
  SEQUENCE("a SequenceFile", "SEQ[\\x04-\\x06]"),
  RCFILE("an RCFile", "RCF\\x01"),
  LZO("LZO", "\\x89LZO\\x00"),
  ZIP("a zip archive, such as an Excel workbook", "PK\\x03\\x04"),
  OLD_EXCEL("an Excel workbook", "\\xd0\\xcf\\x11\\xe0"),
  TEXT("text", "");

  private static final int START_BYTES = 16;

  private final String label;
  private final Pattern start;

  FileKind(String label, String start) {
    this.label = label;
    this.start = Pattern.compile(start);
  }

  /** Fails for every kind but Parquet and text. */
  static FileKind ofReadable(Location file) throws IOException {
    String bytes;
    try (InputStream in = file.read()) {
      bytes = new String(in.readNBytes(START_BYTES), ISO_8859_1);
    }
    FileKind kind =
        Stream.of(values())
            .filter(each -> each.start.matcher(bytes).lookingAt())
            .findFirst()
            .orElseThrow();
    if (kind != PARQUET && kind != TEXT) {
      throw new LadleException(
          file
              + " is "
              + kind.label
              + ", and Ladle reads and writes only Parquet and delimited text. Convert it to one of"
              + " those, or name another directory.");
    }
    return kind;
  }
}
