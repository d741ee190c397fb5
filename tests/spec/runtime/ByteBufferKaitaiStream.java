package io.kaitai.struct;

/** See KaitaiStream. */
public class ByteBufferKaitaiStream extends KaitaiStream {
    public ByteBufferKaitaiStream(String fileName) throws java.io.IOException {}
}
