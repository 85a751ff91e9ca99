#include "delegates/htp/hexagon_program.h"

asm(".pushsection .rodata\n"
    "baton_hexagon_begin: .incbin \"" BATON_HEXAGON_PROGRAM
    "\"\n"
    "baton_hexagon_end:\n"
    ".globl baton_hexagon_begin, baton_hexagon_end\n"
    ".hidden baton_hexagon_begin, baton_hexagon_end\n"
    ".popsection");

namespace baton::htp {

extern const std::byte kProgramBegin[] asm("baton_hexagon_begin");
extern const std::byte kProgramEnd[] asm("baton_hexagon_end");

std::span<const std::byte> HexagonProgram() { return {kProgramBegin, kProgramEnd}; }

}  // namespace baton::htp
