package dev.ladle.formats.text;

import static dev.ladle.common.rows.RandomRows.EVERY_TYPE;
import static dev.ladle.common.rows.RandomRows.assertSameRows;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.ladle.common.rows.Batch;
import dev.ladle.common.rows.RandomRows;
import dev.ladle.common.rows.RandomRows.Nulls;
import dev.ladle.common.rows.Schema;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.run.Problem;
import dev.ladle.common.run.UsageException;
import dev.ladle.formats.TextLayout;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TextTest {
  private static final Schema PAIR = Schema.parse("id int, note string");
  private static final TextLayout QUOTED =
      new TextLayout(",", "\n", "\"", false, "", "null", "null");
  private static final TextLayout ESCAPED =
      new TextLayout(",", "\n", "", false, "\\", "\\N", "\\N");
  private static final List<String> PIECES =
      List.of(",", "|", "\n", "\r", "\"", "'", "\\", "N", "null", "a", "é", "¦", "-", " ", "\1");

  private final Random random = new Random(1);
  private final RandomRows rows = new RandomRows(1);

  @Test
  void inAnyLayoutARowComesBackOrIsRefusedOrCounted() throws IOException {
    int returned = 0;
    for (int round = 0; round < 20_000; round++) {
      Schema schema = Schema.parse(pick("a string", "a string, b string, c string"));
      String[] values =
          Stream.generate(
                  () -> random.nextInt(5) == 0 ? null : rows.text(PIECES, random.nextInt(3)))
              .limit(2L * schema.size())
              .toArray(String[]::new);
      Batch batch = RandomRows.parse(schema, values);
      TextLayout layout = randomLayout(pick("", "\\", "'"));
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      try {
        if (write(batch, layout, text).isEmpty()) {
          returned++;
        } else {
          assertThat(values).contains(layout.nullString());
          continue;
        }
      } catch (LadleException e) {
        assertThat(layout.escape()).isEmpty();
        assertThat(e).hasMessageContaining("would break the text row");
        continue;
      }
      assertSameRows(
          read(text.toByteArray(), schema, layout, false), batch, layout + text.toString(UTF_8));
    }
    assertThat(returned).isGreaterThan(10_000);
  }

  @Test
  void everyTypeComesBackAcrossBufferEdges() throws IOException {
    Batch batch = rows.batch(EVERY_TYPE, 1000, Nulls.RARE, 0);
    batch
        .column(18)
        .setFrom(
            500,
            RandomRows.parse(Schema.parse("a string"), rows.text(PIECES, 300_000)).column(0),
            0);
    for (int round = 0; round < 12; ) {
      TextLayout layout = randomLayout("\\");
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      if (write(batch, layout, text).isEmpty()) {
        assertSameRows(read(text.toByteArray(), EVERY_TYPE, layout, false), batch, layout);
        round++;
      }
    }
  }

  private TextLayout randomLayout(String escape) {
    while (true) {
      String enclosure = pick("", "\"");
      try {
        return new TextLayout(
            pick(",", "\1", "||", "¦", "-", " ", ",|", "\r"),
            pick("\n", "\r\n", "|\n", "|", "a"),
            enclosure,
            !enclosure.isEmpty() && random.nextBoolean(),
            escape,
            pick("null", "\\N", "", rows.text(PIECES, 2)),
            pick("null", "\\N", ""));
      } catch (UsageException refused) {
        // Draw again.
      }
    }
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  @Test
  void writesEscapesAndEnclosuresWhereSqoopDoes() throws IOException {
    Batch batch = RandomRows.parse(PAIR, "1", "a,\"\\", null, "b");
    assertThat(written(batch, ESCAPED)).isEqualTo("1,a\\,\"\\\\\n\\N,b\n");
    assertThat(written(batch, new TextLayout(",", "\n", "\"", false, "\\", "null", "null")))
        .isEqualTo("1,\"a,\\\"\\\\\"\nnull,b\n");
    assertThat(written(batch, new TextLayout(",", "\n", "'", true, "", "null", "null")))
        .isEqualTo("'1','a,\"\\'\n'null','b'\n");
  }

  @Test
  void aValueThatWouldBreakItsRowIsNamed() throws IOException {
    for (String value : List.of("a,b", "a\nb", "a\rb")) {
      assertThatThrownBy(() -> written(RandomRows.parse(PAIR, "7", value), TextLayout.DEFAULT))
          .hasMessageContainingAll("Column note", "id is '7'")
          .extracting(e -> ((LadleException) e).problem())
          .isEqualTo(Problem.BROKEN_TEXT_ROW);
    }
    assertThat(
            write(
                RandomRows.parse(PAIR, "7", "null", "8", null),
                TextLayout.DEFAULT,
                new ByteArrayOutputStream()))
        .isEqualTo(Map.of("note", 1L));
  }

  @Test
  void rawTextKeepsABrokenRowAndIsNotReadBack() throws IOException {
    TextLayout raw = TextLayout.DEFAULT.withRaw(true);
    assertThat(written(RandomRows.parse(PAIR, "7", "a,\nb"), raw)).isEqualTo("7,a,\nb\n");
    assertThatThrownBy(() -> read(new byte[0], PAIR, raw, false))
        .hasMessageContaining("--allow-broken-rows");
  }

  @Test
  void layoutsThatCannotBeReadBackAreRefused() {
    // Field terminator, enclosure, escape and NULL marker.
    for (String layout :
        List.of(
            ";;;null",
            "\n\n;;;null",
            ",;,;;null",
            ",;';';null",
            ",;é;;null",
            ",;;;a,b",
            ",;';;''",
            ",;;\\;\\",
            "||;;;a|")) {
      String[] parts = layout.split(";", -1);
      assertThatThrownBy(
              () -> new TextLayout(parts[0], "\n", parts[1], false, parts[2], parts[3], ""),
              "%s",
              layout)
          .isInstanceOf(UsageException.class);
    }
  }

  @Test
  void foreignTextMayHaveBeenThroughAnEditor() throws IOException {
    byte[] text = "\uFEFF1,a\r\n\r\n 2 ,\"b\r\n\"\r\n3,".getBytes(UTF_8);
    assertSameRows(
        read(text, PAIR, QUOTED, true),
        RandomRows.parse(PAIR, "1", "a", "2", "b\r\n", "3", ""),
        "edited");
    for (String column : List.of("a string", "a binary")) {
      assertThat(read("00\n\n01\n".getBytes(UTF_8), Schema.parse(column), QUOTED, true).size())
          .as(column)
          .isEqualTo(3);
    }
  }

  @Test
  void aMarkerThatSqoopEscapedIsNullWhereItCannotBeAValue() throws IOException {
    assertSameRows(
        read("\\\\N,\\\\N\n".getBytes(UTF_8), PAIR, ESCAPED, true),
        RandomRows.parse(PAIR, null, "\\N"),
        "escaped markers");
  }

  @Test
  void aMalformedRowIsNamedByFileAndLine() {
    Map.of(
            "2",
            "has 1 field where there are 2 columns",
            "2,a,b",
            "has 3 fields",
            "x,a",
            "column id: 'x' is not a whole number",
            "2,\"a",
            "never closed",
            "2,\"a\"b",
            "text follows",
            "2,é",
            "not UTF-8",
            ",".repeat(70_000),
            "over 65,536 fields")
        .forEach(
            (line, problem) ->
                assertThatThrownBy(
                        () ->
                            read(
                                ("1,\"a\nb\"\n" + line + "\n").getBytes(ISO_8859_1),
                                PAIR,
                                QUOTED,
                                true))
                    .extracting(e -> e.getMessage(), STRING)
                    .contains("part-0, line 3", problem));
  }

  private static String written(Batch batch, TextLayout layout) throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    write(batch, layout, text);
    return text.toString(UTF_8);
  }

  private static Map<String, Long> write(Batch batch, TextLayout layout, ByteArrayOutputStream text)
      throws IOException {
    try (TextWriter out = new TextWriter(text, batch.schema(), layout)) {
      out.write(batch, 0, batch.size());
      out.finish();
      return out.valuesLikeNull();
    }
  }

  private static Batch read(byte[] text, Schema schema, TextLayout layout, boolean foreign)
      throws IOException {
    return RandomRows.drain(
        new TextReader(new ByteArrayInputStream(text), "part-0", schema, layout, foreign), schema);
  }
}
