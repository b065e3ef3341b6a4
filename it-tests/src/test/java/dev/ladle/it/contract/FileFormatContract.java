package dev.ladle.it.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ladle.common.rows.Key;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Reporter;
import dev.ladle.common.storage.LocalLocation;
import dev.ladle.common.storage.Location;
import dev.ladle.formats.DataFileReader;
import dev.ladle.formats.DataFileWriter;
import dev.ladle.formats.FileFormat;
import dev.ladle.formats.RowGroup;
import dev.ladle.formats.RowGroupFile;
import dev.ladle.formats.TextLayout;
import dev.ladle.formats.dataset.DataFile;
import dev.ladle.formats.dataset.Dataset;
import dev.ladle.formats.dataset.Part;
import dev.ladle.formats.dataset.PartAssembler;
import dev.ladle.formats.dataset.PartSpec;
import dev.ladle.formats.dataset.PartWriter;
import dev.ladle.formats.registry.Formats;
import dev.ladle.tables.PendingWrite;
import dev.ladle.tables.directory.Datasets;
import dev.ladle.tables.directory.Staging;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every {@link FileFormat} must do. */
abstract class FileFormatContract {
  private static final Schema SCHEMA =
      Schema.parse(
          "id bigint, flag boolean, tiny tinyint, ratio double, price decimal(8,2), wide"
              + " decimal(30,4), day date, at timestamp, clock time, name string, raw binary");
  private static final List<String> ROWS =
      List.of(
          "-9223372036854775808|true|-128|-0.0|-999999.99|-12345678901234567890123456.7890|0001-01-01|1582-10-10"
              + " 00:00:00.000001|-838:59:59|订单 😀|00 ff",
          "0|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL",
          "9223372036854775807|false|127|1.0E300|0.00|0.0000|9999-12-31|9999-12-31"
              + " 23:59:59.999999|00:00:00||7f");

  @TempDir Path directory;

  abstract FileFormat format();

  private Location write(String name, List<String> rows) throws IOException {
    Location file = new LocalLocation(directory.resolve(name + format().extension()));
    try (DataFileWriter out =
        format().create(file.create(), SCHEMA, new Key(SCHEMA, List.of("id")))) {
      if (!rows.isEmpty()) {
        out.write(Batches.of(SCHEMA, rows), 0, rows.size());
      }
      out.finish();
    }
    return file;
  }

  @Test
  void readsBackEveryType() throws IOException {
    Location file = write("a", ROWS);
    assertThat(Batches.show(format().open(file, SCHEMA))).isEqualTo(ROWS);
    assertThat(Batches.show(format().openForeign(file, SCHEMA))).isEqualTo(ROWS);
  }

  @Test
  void aFileMayHaveNoRows() throws IOException {
    assertThat(Batches.show(format().open(write("a", List.of()), SCHEMA))).isEmpty();
  }

  @Test
  void isRegisteredAndDetected() throws IOException {
    assertThat(Formats.ALL).anyMatch(format()::isSameKind);
    assertThat(Formats.detect(write("a", ROWS), TextLayout.DEFAULT).name())
        .isEqualTo(format().name());
  }

  @Test
  void survivesAManifest() throws IOException {
    Location target = new LocalLocation(directory.resolve("partition"));
    try (PendingWrite write = Staging.begin(target, Reporter.NONE)) {
      write.commit(
          Batches.manifest(Batches.write(write.directory(), format(), Batches.of(SCHEMA, ROWS))));
    }
    Dataset data = Datasets.partitionAt(target).orElseThrow().data();
    assertThat(data.format()).isEqualTo(format());
    assertThat(Batches.show(data)).isEqualTo(ROWS);
  }

  @Test
  void statesItsColumnsOnlyIfItSaysSo() throws IOException {
    Schema other = Schema.parse("x int");
    try (DataFileReader reader = format().openForeign(write("a", ROWS), other)) {
      assertThat(reader.schema().names())
          .isEqualTo((format().storesTypes() ? SCHEMA : other).names());
    }
  }

  @Test
  void aFileThatIsCutShortIsAnError() throws IOException {
    Location file = write("a", ROWS);
    Path path = Path.of(file.toString());
    Files.write(path, Arrays.copyOf(Files.readAllBytes(path), (int) Files.size(path) - 9));
    Dataset data =
        Dataset.empty(file.parent(), format(), SCHEMA)
            .only(List.of(new DataFile(file.name(), Files.size(path), ROWS.size())));
    assertThatThrownBy(() -> Batches.show(data))
        .isInstanceOf(LadleException.class)
        .hasMessageContaining(file.name());
  }

  @Test
  void joinsFilesByRowGroupsOrByConcatenation() throws IOException {
    PartSpec spec = new PartSpec(new LocalLocation(directory), format(), SCHEMA, List.of());
    List<Part> parts = new ArrayList<>();
    for (String row : ROWS) {
      try (PartWriter out = new PartWriter(spec, ".part" + parts.size())) {
        out.writeGroup(Batches.of(SCHEMA, List.of(row)));
        parts.add(out.finish());
      }
    }
    Dataset joined = PartAssembler.pack(spec, parts, "part-", 1);
    assertThat(joined.files()).hasSize(1);
    assertThat(Batches.show(joined)).isEqualTo(ROWS);
  }

  @Test
  void copiesRowGroupsIfItHasThem() throws IOException {
    Location source = write("a", ROWS);
    Location copy = source.parent().child("b" + format().extension());
    if (format().rowGroups().isEmpty()) {
      assertThat(Dataset.empty(copy, format(), SCHEMA).hasRowGroups()).isFalse();
      return;
    }
    Schema name = Schema.parse("name string");
    boolean replaces;
    try (RowGroupFile in = format().rowGroups().get().open(source, SCHEMA);
        DataFileWriter out = format().create(copy.create(), SCHEMA, null)) {
      RowGroup group = in.groups().get(0);
      assertThat(Batches.show(group.keyBounds(Schema.parse("id bigint"))))
          .containsExactly("-9223372036854775808", "9223372036854775807");
      assertThat(out.canCopy(group)).isTrue();
      replaces = out.copiesColumns();
      out.copy(
          group,
          replaces ? Map.of(9, Batches.of(name, List.of("a", "b", "c")).column(0)) : Map.of());
      out.finish();
    }
    assertThat(Batches.show(format().open(copy, SCHEMA)))
        .map(row -> row.split("\\|", -1)[9])
        .isEqualTo(replaces ? List.of("a", "b", "c") : List.of("订单 😀", "NULL", ""));
  }
}
