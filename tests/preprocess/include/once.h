#pragma once
once __FILE__
