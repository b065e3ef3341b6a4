package dev.ladle.formats.parquet;

import dev.ladle.common.rows.Bytes;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** A page of one of Ladle's own column chunks, whose checksum has been verified. */
record Page(Role role, int values, int offset, int length, int plainLength) {
  enum Role {
    DICTIONARY,
    DICTIONARY_IDS,
    PLAIN
  }

  /**
   * Lists and verifies a chunk's pages. A page's checksum does not cover its header, so the headers
   * are checked against the footer's totals.
   */
  static List<Page> scan(Bytes chunk, ColumnChunkMetaData footer) throws IOException {
    List<Page> pages = new ArrayList<>();
    ByteArrayInputStream in = new ByteArrayInputStream(chunk.array(), 0, chunk.size());
    long values = 0;
    long plainBytes = 0;
    boolean dictionary = footer.hasDictionaryPage();
    while (in.available() > 0) {
      int start = chunk.size() - in.available();
      PageHeader header = Util.readPageHeader(in);
      int offset = chunk.size() - in.available();
      require(isExactly(header, chunk.array(), start, offset), "a page's header is damaged");
      int length = header.getCompressed_page_size();
      require(length >= 0 && in.skip(length) == length, "a page runs past its column");
      CRC32 crc = new CRC32();
      crc.update(chunk.array(), offset, length);
      require(
          header.isSetCrc() && header.getCrc() == (int) crc.getValue(),
          "a page fails its checksum");
      require(
          footer.getCodec() != CompressionCodecName.UNCOMPRESSED
              || length == header.getUncompressed_page_size(),
          "the pages disagree with the footer");
      Role role =
          !dictionary ? Role.PLAIN : pages.isEmpty() ? Role.DICTIONARY : Role.DICTIONARY_IDS;
      Page page =
          new Page(
              role, valueCount(header, role), offset, length, header.getUncompressed_page_size());
      pages.add(page);
      values += role == Role.DICTIONARY ? 0 : page.values;
      plainBytes += offset - start + (long) page.plainLength;
    }
    require(
        values == footer.getValueCount() && plainBytes == footer.getTotalUncompressedSize(),
        "the pages disagree with the footer");
    return pages;
  }

  // Thrift tolerates some damage that another reader of the copied bytes would reject.
  private static boolean isExactly(PageHeader header, byte[] chunk, int from, int to)
      throws IOException {
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    Util.writePageHeader(header, expected);
    return Arrays.equals(expected.toByteArray(), 0, expected.size(), chunk, from, to);
  }

  private static int valueCount(PageHeader header, Role role) throws IOException {
    if (role == Role.DICTIONARY) {
      require(
          header.getType() == PageType.DICTIONARY_PAGE
              && header.isSetDictionary_page_header()
              && header.getDictionary_page_header().getEncoding() == Encoding.PLAIN_DICTIONARY,
          "a dictionary's header is damaged");
      return header.getDictionary_page_header().getNum_values();
    }
    DataPageHeader data = header.getData_page_header();
    require(
        header.getType() == PageType.DATA_PAGE
            && data != null
            && data.getEncoding()
                == (role == Role.PLAIN ? Encoding.PLAIN : Encoding.PLAIN_DICTIONARY)
            && data.getDefinition_level_encoding() == Encoding.RLE
            && data.getRepetition_level_encoding() == Encoding.RLE,
        "a page's header is damaged");
    return data.getNum_values();
  }

  private static void require(boolean sound, String problem) throws IOException {
    if (!sound) {
      throw new IOException(problem);
    }
  }
}
