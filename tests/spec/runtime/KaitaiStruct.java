package io.kaitai.struct;

/** See KaitaiStream. */
public class KaitaiStruct {
    protected KaitaiStream _io;

    public KaitaiStruct(KaitaiStream io) {}

    public native KaitaiStream _io();
}
