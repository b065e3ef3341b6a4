package dev.ladle.cli.sync;

import dev.ladle.cli.sqoop.SmallText;
import dev.ladle.common.rows.MaskKey;
import dev.ladle.common.run.LadleException;
import dev.ladle.common.storage.Location;
import dev.ladle.common.storage.Storage;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The key of hashed columns. */
final class MaskKeyOption {
  private static final int MAX_BYTES = 4096;

  @Option(
      names = "--mask-key-file",
      paramLabel = "PATH",
      description =
          "A text file with the secret key of hash. Keep it: another key gives other hashes.")
  private @Nullable String file;

  /** As with a password, a byte-order mark and a final line break are no part of it. */
  @Nullable MaskKey read(Storage storage) {
    if (file == null) {
      return null;
    }
    Location location = storage.resolve(file);
    try {
      String secret = SmallText.read(location.read(), MAX_BYTES).strip();
      if (secret.isEmpty() || secret.lines().count() > 1) {
        throw new IOException(secret.isEmpty() ? "it is empty" : "it has several lines");
      }
      return new MaskKey(secret);
    } catch (IOException e) {
      throw new LadleException(
          e,
          "Cannot read --mask-key-file %s: %s. It must be one line of text, such as the output of"
              + " openssl rand -hex 32; beside HDFS, a local file needs file://.",
          location,
          Storage.reason(e));
    }
  }
}
