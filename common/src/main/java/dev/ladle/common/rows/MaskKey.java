package dev.ladle.common.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The secret under which values are hashed. It never prints itself. */
public record MaskKey(String secret) {
  private static final String ALGORITHM = "HmacSHA256";

  Mac newMac() {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM));
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns what a manifest keeps, so that another key is noticed. */
  public String fingerprint() {
    return HexFormat.of().formatHex(newMac().doFinal("ladle mask key".getBytes(UTF_8)), 0, 8);
  }

  @Override
  public String toString() {
    return "(a secret)";
  }
}
