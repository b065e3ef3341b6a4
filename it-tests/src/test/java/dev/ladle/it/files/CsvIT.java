package dev.ladle.it.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ladle.testkit.Duck;
import dev.ladle.testkit.Ladle;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Corrections from a spreadsheet. */
class CsvIT {
  private static final String CLEAN = "id,name,born\n2,\"Zoë, Z\",2001-02-03\n3,,\n";
  private static final List<String> OLD =
      List.of("1|Ann|1990-01-01|1.50", "2|Bob|1990-01-01|2.50", "3|Cy|1990-01-01|3.50");
  private static final List<String> FIXED =
      List.of(OLD.get(0), "2|Zoë, Z|2001-02-03|2.50", "3|NULL|NULL|3.50");

  @TempDir Path directory;
  private Path snapshot;

  @BeforeEach
  void writeSnapshot() throws IOException, SQLException {
    try (Tables duck = new Tables()) {
      snapshot =
          duck.write(
              "SELECT *, DATE '1990-01-01' AS born, (id + 0.5)::DECIMAL(6,2) AS fee FROM (VALUES"
                  + " (1, 'Ann'), (2, 'Bob'), (3, 'Cy')) v(id, name)",
              directory.resolve("snapshot"));
    }
  }

  static List<String> savedAnotherWay() {
    return List.of(
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.strip(),
        "\n" + CLEAN.replace("\n", "\n\n") + ",,\n \n",
        CLEAN.replace("\n", ",,\n"),
        " ID , Name ,BORN\n 2 , \"Zoë, Z\" , 2001/2/3 \n3, , \n",
        "\"born\",\"name\",\"id\"\n\"2001-02-03 00:00:00\",\"Zoë, Z\",\"2\"\n\"\",,\"3\"\n");
  }

  @ParameterizedTest
  @MethodSource("savedAnotherWay")
  void howTheFileWasSavedChangesNothing(String content) throws IOException, SQLException {
    fix(content, UTF_8).succeeded();
    assertThat(Duck.rows(snapshot)).isEqualTo(FIXED);
  }

  @ParameterizedTest
  @CsvSource({"windows-1252, --csv-encoding", "UTF-16, --csv-encoding", "UTF-16LE, UTF-16"})
  void anotherEncodingIsAnOption(String encoding, String hint) throws IOException, SQLException {
    fix(CLEAN, Charset.forName(encoding)).refused(hint);
    fix(CLEAN, Charset.forName(encoding), "--csv-encoding", encoding).succeeded();
    assertThat(Duck.rows(snapshot)).isEqualTo(FIXED);
  }

  @ParameterizedTest
  @ValueSource(strings = {";", "\\t", "|"})
  void anotherSeparatorIsAnOption(String separator) throws IOException, SQLException {
    String content =
        "id;name;born\n2;Zoë, Z;2001-02-03\n3;;\n".replace(";", separator.translateEscapes());
    if (separator.equals("|")) {
      fix(content, UTF_8).refused("--csv-separator");
    }
    fix(content, UTF_8, "--csv-separator", separator).succeeded();
    assertThat(Duck.rows(snapshot)).isEqualTo(FIXED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id,born\\n1,\\n2,01/02/2024 | line 3, column born
          id,fee\\n2,"1,50"         | line 2, column fee
          id,fee\\n2,1.234          | line 2, column fee
          id,fee\\n2,1.23E+03       | shortens a long number
          id,fee\\n\\n2,1,50         | line 3 has 3 fields
          id,fee\\n2                | line 2 has 1 field
          id,fee\\n,1               | the key is empty
          id,nme\\n2,x              | nme
          id,fee,FEE\\n2,1,1        | twice
          name\\nx                  | lacks the key column id
          id,name\\n2,"open         | quotes
          id,fee\\n2,1\\n2,3         | Remove one of the lines
          \\n                       | is empty
          """)
  void whatIsAmbiguousOrBrokenChangesNothing(String content, String message)
      throws IOException, SQLException {
    fix(content.translateEscapes(), UTF_8).refused(message);
    assertThat(Duck.rows(snapshot)).isEqualTo(OLD);
  }

  @Test
  void whatCatPrintsReadsBackUnchanged() throws IOException {
    fix("id,name\n1,\"王\u3000\"\n2,\"a\r\nb\"\n3,\" \"\n", UTF_8).succeeded();
    String printed = Ladle.run("cat", snapshot, "--format", "csv").succeeded().out();

    assertThat(printed).contains("a\r\nb");
    assertThat(fix(printed, UTF_8).succeeded().out()).contains("0 updated, 3 unchanged");
  }

  @Test
  void aLineBreakInAValueIsTheSameWhereLinesEndInCrlf() throws IOException, SQLException {
    fix("id,name\r\n1,\"a\r\nb\"\r\n", UTF_8).succeeded();
    assertThat(Duck.rows(snapshot, "SELECT name FROM t WHERE id = 1")).containsExactly("a\nb");
  }

  @Test
  void correctingARowThatHasGoneDoesNotBringItBack() throws IOException, SQLException {
    fix("id\n1\n", UTF_8, "--when-missing", "mark", "--mark", "gone=Y").succeeded();
    assertThat(fix("id,name\n2,Bo\n", UTF_8).succeeded().out()).contains("1 updated");
    fix("id,gone\n3,\n", UTF_8).succeeded();
    assertThat(Duck.rows(snapshot, "SELECT name, gone FROM t ORDER BY id"))
        .containsExactly("Ann|NULL", "Bo|Y", "Cy|NULL");
  }

  private Ladle.Run fix(String content, Charset encoding, String... options) throws IOException {
    Path file = Files.writeString(directory.resolve("fix.csv"), content, encoding);
    return Ladle.run(
        "merge",
        "--csv",
        "--new-data",
        file,
        "--onto",
        snapshot,
        "--target-dir",
        snapshot,
        "--delete-target-dir",
        "--merge-key",
        "id",
        List.of(options));
  }
}
