package dev.ladle.extractor.mysql.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Utf8Test {
  @Test
  void agreesWithTheJdkOnWhatIsValid() {
    Random random = new Random(1);
    int[] edges = {
      0x41, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xf5
    };
    for (int trial = 0; trial < 50_000; trial++) {
      byte[] bytes = new byte[1 + random.nextInt(5)];
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = (byte) edges[random.nextInt(edges.length)];
      }
      boolean valid = Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
      assertThat(Utf8.isValid(bytes, 0, bytes.length))
          .as(HexFormat.of().formatHex(bytes))
          .isEqualTo(valid);
    }
  }

  @Test
  void aPairOfSurrogatesIsJoinedAndALoneOneIsALoss() {
    byte[] pair = HexFormat.of().parseHex("eda0bdedb880");
    assertThat(Utf8.repair(pair, 0, 6)).isEqualTo(new Utf8.Repaired("😀", false));
    assertThat(Utf8.repair(pair, 0, 3)).isEqualTo(new Utf8.Repaired("\uFFFD", true));
  }
}
