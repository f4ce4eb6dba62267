#pragma once

#include "support/error.h"

namespace callscope {

// From a writer whose format cannot hold the profile. The text needs the profile's name before it.
class UnfitProfile : public Error {
 public:
  using Error::Error;
};

}  // namespace callscope
