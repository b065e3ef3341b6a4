package dev.ladle.formats.parquet;

import dev.ladle.common.run.LadleException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopCodecs;

/**
 * Parquet's codecs, and the LZ4 without Hadoop's framing that older C++ writers put under that
 * codec's name.
 */
final class ForeignCodecs implements CompressionCodecFactory {
  private final CompressionCodecFactory usual =
      HadoopCodecs.newFactory(new PlainParquetConfiguration(), 0);

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName codec) {
    return usual.getCompressor(codec);
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName codec) {
    if (codec == CompressionCodecName.BROTLI || codec == CompressionCodecName.LZO) {
      throw new LadleException("its codec is %s", codec);
    }
    if (codec != CompressionCodecName.LZ4) {
      return usual.getDecompressor(codec);
    }
    return new BytesInputDecompressor() {
      @Override
      public BytesInput decompress(BytesInput bytes, int plainSize) throws IOException {
        byte[] page = bytes.toInputStream().readAllBytes();
        return usual
            .getDecompressor(isFramed(page, plainSize) ? codec : CompressionCodecName.LZ4_RAW)
            .decompress(BytesInput.from(page), plainSize);
      }

      @Override
      public void decompress(ByteBuffer input, int size, ByteBuffer output, int plainSize)
          throws IOException {
        output.put(
            decompress(BytesInput.from(input.slice().limit(size)), plainSize)
                .toInputStream()
                .readAllBytes());
      }

      @Override
      public void release() {}
    };
  }

  /** Hadoop starts with a block's plain length and its first chunk's stored length. */
  private static boolean isFramed(byte[] page, int plainSize) {
    ByteBuffer lengths = ByteBuffer.wrap(page);
    return page.length > 8
        && Integer.compareUnsigned(lengths.getInt(0), plainSize) <= 0
        && Integer.compareUnsigned(lengths.getInt(4), page.length - 8) <= 0;
  }

  @Override
  public void release() {
    usual.release();
  }
}
