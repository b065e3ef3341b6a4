package dev.ladle.cli.sqoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ladle.common.run.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.apache.commons.io.input.BOMInputStream;

/** Reads the short files that people write by hand. */
public final class SmallText {
  private SmallText() {}

  /** Reads UTF-8 without its byte-order mark, and closes the stream. No error quotes the text. */
  public static String read(InputStream file, int maxBytes) throws IOException {
    try (InputStream in = BOMInputStream.builder().setInputStream(file).get()) {
      byte[] bytes = in.readNBytes(maxBytes + 1);
      if (bytes.length > maxBytes) {
        throw new IOException("it is over the limit of " + Words.number(maxBytes >> 10) + " KiB");
      }
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      if (text.contains("\0")) {
        throw new CharacterCodingException();
      }
      return text;
    } catch (CharacterCodingException e) {
      throw new IOException("it is not text in UTF-8", e);
    }
  }
}
