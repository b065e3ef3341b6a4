package dev.ladle.formats.dataset;

import static dev.ladle.common.rows.RandomRows.assertSameRows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.BatchLimit;
import dev.ladle.common.rows.RandomRows;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.Compression;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.registry.Formats;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PartAssemblerTest {
  private static final Schema SCHEMA = Schema.parse("id bigint, note string");
  private static final List<String> KEY = List.of("id");
  private static final FileFormat TEXT = Formats.text(TextLayout.DEFAULT);
  private static final ForeignText DESCRIBED = new ForeignText(SCHEMA, TextLayout.DEFAULT);
  private static final int GROUP = BatchLimit.ROW_GROUP.rows();

  @TempDir Path directory;

  @Test
  void partsOfAnySizeJoinIntoHealthyRowGroups() throws IOException {
    Random random = new Random(1);
    PartSpec spec = spec(Formats.PARQUET);
    Batch expected = new Batch(SCHEMA);
    List<Part> parts = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      int size =
          new int[] {0, 1, GROUP / 5, GROUP / 3, GROUP + 7, 2 * GROUP}
              [i < 6 ? i : random.nextInt(5)];
      Batch rows = rows(expected.size(), size, 1);
      parts.add(write(spec, "task-" + i, rows));
      expected.addRange(rows, 0, size);
    }

    Dataset packed = PartAssembler.pack(spec, parts, "part-", 2);

    assertSameRows(readAll(packed), expected, "packed");
    assertThat(packed.sortedBy()).isEqualTo(KEY);
    assertThat(spec.directory().list())
        .extracting(Location.Entry::name)
        .containsExactly("part-00000.parquet");
    List<Double> fullness = fullness(packed);
    assertThat(fullness.subList(0, fullness.size() - 1))
        .isNotEmpty()
        .allSatisfy(each -> assertThat(each).isBetween(0.5, 1.5));
  }

  @Test
  void wideRowsAreCutByBytes() throws IOException {
    PartSpec spec = spec(Formats.PARQUET);
    Batch rows = rows(0, 700, 100_000);
    Dataset data = PartAssembler.keepApart(spec, List.of(write(spec, "task", rows)), "part-");
    assertThat(data.rows()).isEqualTo(700);
    assertThat(fullness(data)).allSatisfy(each -> assertThat(each).isBetween(0.25, 1.5));
  }

  @Test
  void orderIsClaimedOnlyWhenEveryKeyIsAboveTheLast() throws IOException {
    assertThat(sortedBy(rows(0, 5, 1), rows(5, 5, 1))).isEqualTo(KEY);
    assertThat(sortedBy(rows(0, 5, 1), rows(4, 5, 1))).isEmpty();
    assertThat(sortedBy(rows(5, 5, 1), rows(0, 5, 1))).isEmpty();
    assertThat(sortedBy(RandomRows.parse(SCHEMA, "1", "a", "1", "b"))).isEmpty();
    try (PartWriter out = new PartWriter(spec(Formats.PARQUET), "groups")) {
      out.writeGroup(rows(0, 5, 1));
      out.writeGroup(rows(4, 5, 1));
      assertThat(out.finish().keyBounds()).isNull();
    }
  }

  private List<String> sortedBy(Batch... batches) throws IOException {
    PartSpec spec = spec(Formats.PARQUET);
    List<Part> parts = new ArrayList<>();
    for (Batch batch : batches) {
      parts.add(write(spec, "task-" + parts.size(), batch));
    }
    return PartAssembler.pack(spec, parts, "part-", 1).sortedBy();
  }

  @ParameterizedTest
  @EnumSource(
      names = {"LZO", "LZ4"},
      mode = EnumSource.Mode.EXCLUDE)
  void joinedTextIsWholeForUsAndForHadoop(Compression compression) throws IOException {
    PartSpec spec = spec(TEXT.withCompression(compression));
    Batch expected = new Batch(SCHEMA);
    List<Part> parts = new ArrayList<>();
    for (int[] shape : new int[][] {{3, 5}, {1, 300_000}, {0, 0}, {9000, 10}}) {
      Batch rows = rows(expected.size(), shape[0], shape[1]);
      parts.add(write(spec, "task-" + parts.size(), rows));
      expected.addRange(rows, 0, rows.size());
    }

    Dataset packed = PartAssembler.pack(spec, parts, "part-", 1);

    assertSameRows(readAll(packed), expected, "ours");
    assertSameRows(readAll(foreign(spec.directory())), expected, "foreign");
    // Hadoop's own zstd needs its native library.
    if (compression != Compression.NONE && compression != Compression.ZSTD) {
      Location file = spec.directory().child(packed.files().get(0).name());
      try (InputStream in = hadoopCodec(file).createInputStream(file.read())) {
        assertThat(new String(in.readAllBytes(), UTF_8)).hasLineCount(expected.size());
      }
    }
  }

  @ParameterizedTest
  @EnumSource(
      names = {"NONE", "ZSTD", "LZO", "LZ4"},
      mode = EnumSource.Mode.EXCLUDE)
  void textThatHadoopCompressedIsRead(Compression compression) throws IOException {
    Location file =
        new LocalLocation(
            directory.resolve("part-0" + Formats.TEXT.withCompression(compression).extension()));
    StringBuilder text = new StringBuilder();
    for (int id = 0; id < 40_000; id++) {
      text.append(id).append(",a\n");
    }
    try (OutputStream out = hadoopCodec(file).createOutputStream(file.create())) {
      out.write(text.toString().getBytes(UTF_8));
    }
    assertThat(
            readAll(
                    ForeignFiles.open(
                        file.parent(), List.of(file.status().orElseThrow()), DESCRIBED))
                .size())
        .isEqualTo(40_000);
  }

  @ParameterizedTest
  @EnumSource(
      names = {"NONE", "LZ4"},
      mode = EnumSource.Mode.EXCLUDE)
  void foreignCompressedTextThatIsCutShortIsReported(Compression compression) throws IOException {
    PartSpec spec = spec(TEXT.withCompression(compression));
    String name = spec.format().fileName("part-", 0);
    write(spec, name, rows(0, 20, 5));
    Path file = Path.of(spec.directory().child(name).toString());
    byte[] whole = Files.readAllBytes(file);
    for (int length = 1; length < whole.length; length++) {
      Files.write(file, Arrays.copyOf(whole, length));
      assertThatThrownBy(
              () -> readAll(foreign(spec.directory())), "%d of %d bytes", length, whole.length)
          .isInstanceOf(LadleException.class)
          .hasMessageContaining(name);
    }
  }

  @Test
  void noRowsStillMakeOneReadableFile() throws IOException {
    List<FileFormat> formats = new ArrayList<>(List.of(Formats.PARQUET));
    Arrays.stream(Compression.values())
        .filter(codec -> codec != Compression.LZ4)
        .map(TEXT::withCompression)
        .forEach(formats::add);
    for (FileFormat format : formats) {
      PartSpec spec = spec(format);
      Dataset empty =
          PartAssembler.pack(spec, List.of(write(spec, "task", new Batch(SCHEMA))), "part-", 1);
      assertThat(spec.directory().list()).hasSize(1);
      assertThat(readAll(empty).size()).isZero();
      assertThat(readAll(foreign(spec.directory())).size()).isZero();
    }
  }

  private static CompressionCodec hadoopCodec(Location file) {
    return new CompressionCodecFactory(new Configuration(false))
        .getCodec(new org.apache.hadoop.fs.Path(file.name()));
  }

  private PartSpec spec(FileFormat format) throws IOException {
    return new PartSpec(
        new LocalLocation(Files.createTempDirectory(directory, "data")), format, SCHEMA, KEY);
  }

  private static Batch rows(int firstId, int count, int noteBytes) {
    Random random = new Random(firstId);
    byte[] note = new byte[noteBytes];
    Batch rows = new Batch(SCHEMA);
    for (int row = 0; row < count; row++) {
      for (int i = 0; i < noteBytes; i += 1 + i / 100) {
        note[i] = (byte) random.nextInt('A', 'Z');
      }
      rows.column(0).add((long) firstId + row);
      rows.column(1).addBytes(note);
    }
    return rows;
  }

  private static Part write(PartSpec spec, String name, Batch rows) throws IOException {
    try (PartWriter out = new PartWriter(spec, name)) {
      out.append(rows, 0, rows.size());
      return out.finish();
    }
  }

  private static Batch readAll(Dataset data) throws IOException {
    assertThat(data.files()).hasSizeLessThan(2);
    return data.files().isEmpty()
        ? new Batch(SCHEMA)
        : RandomRows.drain(data.read(data.files().get(0)), SCHEMA);
  }

  private static List<Double> fullness(Dataset data) throws IOException {
    try (RowGroupFile in = data.openGroups(data.files().get(0))) {
      return in.groups().stream().map(RowGroup::fullness).toList();
    }
  }

  private static Dataset foreign(Location directory) throws IOException {
    return ForeignFiles.open(directory, directory.visibleEntries(), DESCRIBED);
  }
}
