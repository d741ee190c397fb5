# This is a generated file! Please edit source .ksy file and use kaitai-struct-compiler to rebuild
# type: ignore

import kaitaistruct
from kaitaistruct import KaitaiStruct, KaitaiStream, BytesIO
from . import padded_string


if getattr(kaitaistruct, 'API_VERSION', (0, 9)) < (0, 11):
    raise Exception("Incompatible Kaitai Struct Python API: 0.11 or later is required, but you have %s" % (kaitaistruct.__version__))

class DeclaredMessage(KaitaiStruct):
    """Reads one message by the argument types of its declaration. This is how to read an old dialect,
    or to step over a kind of message that a target has added.
    """
    def __init__(self, big_endian, len_thread_id, argument_types, _io, _parent=None, _root=None):
        super(DeclaredMessage, self).__init__(_io)
        self._parent = _parent
        self._root = _root or self
        self.big_endian = big_endian
        self.len_thread_id = len_thread_id
        self.argument_types = argument_types
        self._read()

    def _read(self):
        _on = self.big_endian
        if _on == True:
            pass
            self._is_le = False
        elif _on == False:
            pass
            self._is_le = True
        if not hasattr(self, '_is_le'):
            raise kaitaistruct.UndecidedEndiannessError("/")
        elif self._is_le == True:
            self._read_le()
        elif self._is_le == False:
            self._read_be()

    def _read_le(self):
        self.declaration_id = self._io.read_u4le()
        self.arguments = []
        for i in range(len(self.argument_types)):
            self.arguments.append(DeclaredMessage.Argument(self.argument_types[i:i + 1], self._io, self, self._root, self._is_le))


    def _read_be(self):
        self.declaration_id = self._io.read_u4be()
        self.arguments = []
        for i in range(len(self.argument_types)):
            self.arguments.append(DeclaredMessage.Argument(self.argument_types[i:i + 1], self._io, self, self._root, self._is_le))



    def _fetch_instances(self):
        pass
        for i in range(len(self.arguments)):
            pass
            self.arguments[i]._fetch_instances()


    class Argument(KaitaiStruct):
        """One value. Exactly one of the fields is present."""
        def __init__(self, letter, _io, _parent=None, _root=None, _is_le=None):
            super(DeclaredMessage.Argument, self).__init__(_io)
            self._parent = _parent
            self._root = _root
            self._is_le = _is_le
            self.letter = letter
            self._read()

        def _read(self):
            if not hasattr(self, '_is_le'):
                raise kaitaistruct.UndecidedEndiannessError("/types/argument")
            elif self._is_le == True:
                self._read_le()
            elif self._is_le == False:
                self._read_be()

        def _read_le(self):
            if  ((self.letter == u"I") or ( ((self.letter == u"t") and (self._root.len_thread_id == 4)) )) :
                pass
                self.word = self._io.read_u4le()

            if  ((self.letter == u"p") or (self.letter == u"@") or (self.letter == u"L") or ( ((self.letter == u"t") and (self._root.len_thread_id == 8)) )) :
                pass
                self.long_word = self._io.read_u8le()

            if self.letter == u"i":
                pass
                self.signed_word = self._io.read_s4le()

            if self.letter == u"l":
                pass
                self.signed_long_word = self._io.read_s8le()

            if self.letter == u"F":
                pass
                self.real = self._io.read_f8le()

            if self.letter == u"s":
                pass
                self.text = padded_string.PaddedString(self._root.big_endian, self._io)


        def _read_be(self):
            if  ((self.letter == u"I") or ( ((self.letter == u"t") and (self._root.len_thread_id == 4)) )) :
                pass
                self.word = self._io.read_u4be()

            if  ((self.letter == u"p") or (self.letter == u"@") or (self.letter == u"L") or ( ((self.letter == u"t") and (self._root.len_thread_id == 8)) )) :
                pass
                self.long_word = self._io.read_u8be()

            if self.letter == u"i":
                pass
                self.signed_word = self._io.read_s4be()

            if self.letter == u"l":
                pass
                self.signed_long_word = self._io.read_s8be()

            if self.letter == u"F":
                pass
                self.real = self._io.read_f8be()

            if self.letter == u"s":
                pass
                self.text = padded_string.PaddedString(self._root.big_endian, self._io)



        def _fetch_instances(self):
            pass
            if  ((self.letter == u"I") or ( ((self.letter == u"t") and (self._root.len_thread_id == 4)) )) :
                pass

            if  ((self.letter == u"p") or (self.letter == u"@") or (self.letter == u"L") or ( ((self.letter == u"t") and (self._root.len_thread_id == 8)) )) :
                pass

            if self.letter == u"i":
                pass

            if self.letter == u"l":
                pass

            if self.letter == u"F":
                pass

            if self.letter == u"s":
                pass
                self.text._fetch_instances()




